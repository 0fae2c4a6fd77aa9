/* The passwords of encrypted workbooks: from the settings, and then from the terminal. */
#pragma once

/* A PasswordSource. What is typed is remembered, since a command may open a file again. */
char *password_for(void *data, const char *file, int attempt);
