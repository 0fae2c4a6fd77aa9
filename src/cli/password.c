#include "cli/password.h"

#include "base/watch.h"
#include "cli/screen.h"
#include "cli/view.h"
#include "model/dotenv.h"

#include <stdio.h>
#include <termios.h>
#include <unistd.h>

#define MOST_TYPED 3
#define SETTING "XLMASON_PASSWORD"

static char *from_settings(void)
{
    g_autoptr(GHashTable) file = dotenv_read(".env", NULL);
    const char *password = g_getenv(SETTING);
    return g_strdup(password || !file ? password : g_hash_table_lookup(file, SETTING));
}

static char *from_terminal(const char *file, bool again)
{
    struct termios usual;
    if (!view_can_ask() || tcgetattr(STDIN_FILENO, &usual) != 0)
        return NULL;
    struct termios silent = usual;
    silent.c_lflag = (silent.c_lflag & ~(tcflag_t)ECHO) | ECHONL;
    /* Ctrl-C would end the program with the terminal silent, so it ends the line instead. */
    silent.c_cc[VEOL] = silent.c_cc[VINTR];
    silent.c_lflag &= ~(tcflag_t)ISIG;
    tcsetattr(STDIN_FILENO, TCSANOW, &silent);
    progress_end();
    screen_say(INK_BOLD, "%sThe password of %s:", again ? "That does not open it. " : "", file);
    char line[1024];
    ssize_t length = read(STDIN_FILENO, line, sizeof line);
    tcsetattr(STDIN_FILENO, TCSANOW, &usual);
    return length > 1 && line[length - 1] == '\n' ? g_strndup(line, (size_t)length - 1) : NULL;
}

char *password_for(G_GNUC_UNUSED void *data, const char *file, int attempt)
{
    static GPtrArray *known;
    static int typed;
    if (!known) {
        known = g_ptr_array_new();
        char *stated = from_settings();
        if (stated)
            g_ptr_array_add(known, stated);
    }
    typed = attempt ? typed : 0;
    if (attempt >= (int)known->len) {
        char *password = typed < MOST_TYPED ? from_terminal(file, typed++ > 0) : NULL;
        if (!password)
            return NULL;
        g_ptr_array_add(known, password);
    }
    return g_strdup(known->pdata[attempt]);
}
