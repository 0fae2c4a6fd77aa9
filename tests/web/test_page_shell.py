"""What every view of the page shares."""


def test_the_address_opens_the_page_and_loses_its_token(page):
    page.open()
    page.find("nav a[aria-current=page]", "Fill a template")
    assert "token" not in page.driver.current_url
    assert page.driver.execute_script("return document.cookie") == ""
