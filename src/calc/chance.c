#include "calc/chance.h"

static GQuark chance_key(void)
{
    BOOK_KEY(key, "chance");
    return key;
}

void calc_note_chance(Book *book)
{
    book_attach(book, chance_key(), book, NULL);
}

bool calc_has_used_chance(Book *book)
{
    return book_attachment(book, chance_key()) != NULL;
}
