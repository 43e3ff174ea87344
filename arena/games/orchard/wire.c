/* The wire: messages to and from the arena. */
#include "wire.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void append(Text *text, const char *format, ...) {
    int room = TEXT_SIZE - text->length;
    va_list arguments;
    va_start(arguments, format);
    int added = vsnprintf(text->characters + text->length, room, format, arguments);
    va_end(arguments);
    if (added >= room) fail("A message is longer than TEXT_SIZE, %d bytes.", TEXT_SIZE);
    text->length += added;
}

void send_message(const char *name, const Text *text) {
    int lines = 0;
    for (int i = 0; i < text->length; i++) {
        if (text->characters[i] == '\n') lines++;
    }
    printf("[[%s] %d]\n%s", name, lines, text->characters);
}

_Noreturn void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("[[FAIL] 1]\n");
    vprintf(format, arguments);
    printf("\n");
    va_end(arguments);
    exit(1);
}

void read_line(char line[LINE_SIZE]) {
    fflush(stdout); /* The arena cannot answer what is still in our buffer. */
    int length = 0;
    for (int character = getchar(); character != '\n'; character = getchar()) {
        if (character == EOF) fail("The input closed before the game was over.");
        if (character == '\0') character = '?'; /* A zero would hide the rest of the line. */
        if (length < LINE_SIZE - 1) line[length++] = (char)character;
    }
    while (length > 0 && isspace((unsigned char)line[length - 1])) length--;
    line[length] = '\0';
}

/* Read a header into `name`, and return the number of lines that follow. */
static int read_header(char name[LINE_SIZE]) {
    char line[LINE_SIZE];
    int lines;
    read_line(line);
    if (sscanf(line, "[[%[A-Z_]] %9d]", name, &lines) != 2 || lines < 0) {
        fail("Expected a header such as [[INIT] 2], but read \"%s\".", line);
    }
    return lines;
}

int expect_message(const char *name) {
    char found[LINE_SIZE];
    int lines = read_header(found);
    if (strcmp(found, name) != 0) fail("Expected the message %s, but read %s.", name, found);
    return lines;
}

bool ask_bot(int seat, const Text *input, int milliseconds, char answer[LINE_SIZE]) {
    send_message("NEXT_PLAYER_INPUT", input);
    printf("[[NEXT_PLAYER_INFO] 3]\n%d\n1\n%d\n", seat, milliseconds); /* 1: the lines we expect. */

    char name[LINE_SIZE];
    int lines = read_header(name);
    bool answered = strcmp(name, "SET_PLAYER_OUTPUT") == 0 && lines == 1;
    bool timed_out = strcmp(name, "SET_PLAYER_TIMEOUT") == 0 && lines == 0;
    if (!answered && !timed_out) {
        fail("Expected a bot's one line or its timeout, but read [[%s] %d].", name, lines);
    }
    if (answered) read_line(answer);
    expect_message("GET_GAME_INFO");
    return answered;
}
