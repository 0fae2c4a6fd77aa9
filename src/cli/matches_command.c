#include "cli/command.h"
#include "template/match/remembered.h"

static void list_matches(const Remembered *remembered)
{
    g_autoptr(GString) out = g_string_new(NULL);
    EACH (const RememberedMatch, match, remembered) {
        g_string_append_printf(out, "%s ← %s%s\n", match->header, match->refused ? "not " : "",
                               match->field);
        EACH_MEMBER (value, entry, match->entries)
            g_string_append_printf(out, "    %s → %s\n", value,
                                   json_string_length(entry) ? json_string_value(entry)
                                                             : "(nothing)");
    }
    print_text(out->str);
    if (!remembered->len)
        print_notice("No matches are remembered.");
}

static bool forget(Remembered *remembered, char **names, bool all, GError **error)
{
    unsigned count = all ? remembered->len : 0;
    g_ptr_array_set_size(remembered, (int)(remembered->len - count));
    for (; *names; names++) {
        unsigned found = remembered_forget(remembered, *names);
        if (!found)
            return fail(error, FAIL_USAGE, "no remembered match has a column or field named '%s'",
                        *names);
        count += found;
    }
    if (!remembered_save(remembered, error))
        return false;
    print_notice("Forgot %u match(es).", count);
    return true;
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    bool all = json_get_flag(invocation->options, "forget_all", false);
    g_auto(GStrv) names = invocation_list(invocation, "forget");
    if (all && *names) {
        fail(error, FAIL_USAGE, "give --forget or --forget-all, not both");
        return EXIT_USAGE;
    }
    g_autoptr(Remembered) remembered = remembered_load(error);
    if (!remembered || ((all || *names) && !forget(remembered, names, all, error)))
        return EXIT_USAGE;
    g_autoptr(json_t) json = remembered_to_json(remembered);
    if (json_get_flag(invocation->options, "json", false))
        print_json(json);
    else if (!all && !*names)
        list_matches(remembered);
    return EXIT_DONE;
}

const Command command_matches = {
    .name = "matches",
    .arguments = "",
    .summary = "List or forget the matches that fills remember",
    .details = "After a stored fill, the matches that you confirmed or gave are kept by the "
               "column's label, and are proposed in later fills. They are in xlmason/matches.json "
               "under XDG_DATA_HOME, which is ~/.local/share by default.",
    .examples = "xlmason matches\nxlmason matches --forget Brand",
    .options =
        (const Option[]){
            {"forget", "NAME...", "Forget the matches with this column label or field"},
            {"forget-all", NULL, "Forget them all"},
            {"json", NULL, "Print them as JSON"},
            {0},
        },
    .run = run,
};
