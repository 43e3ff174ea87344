/* The wire: messages to and from the arena. Nothing here is particular to this game.
 *
 * A message is a header, "[[NAME] k]", and then k lines. The arena's arrive on standard input,
 * and ours leave on standard output. */
#ifndef WIRE_H
#define WIRE_H

#include <stdbool.h>

enum { LINE_SIZE = 256, TEXT_SIZE = 16384 };

/* The lines of a message that is being written. Start with `Text text = {0}`. */
typedef struct {
    char characters[TEXT_SIZE];
    int length;
} Text;

/* Add to a text, as printf would. End every line with "\n". */
void append(Text *text, const char *format, ...);

/* Send a text as the message called `name`. */
void send_message(const char *name, const Text *text);

/* Send FAIL with a reason, formatted as printf would, and exit. */
_Noreturn void fail(const char *format, ...);

/* Read the header of the message called `name`, and return the number of lines that follow. */
int expect_message(const char *name);

/* Read one line, without the white space at its end. What does not fit is dropped. */
void read_line(char line[LINE_SIZE]);

/* Send `input` to the bot in a seat, and read its one line. Return false if it ran out of time. */
bool ask_bot(int seat, const Text *input, int milliseconds, char answer[LINE_SIZE]);

#endif
