"""Which move each part of a bot's output is taken to belong to."""

import os

from arena.sandbox.output import Excerpt, Output


def texts_by_move(printout):
    texts = {}
    for start, end, [(_, move, _)] in printout.spans:
        texts[move] = texts.get(move, b"") + printout.text[start:end]
    return texts


def test_output_goes_with_its_move_however_late_the_thread_reads_it():
    output = Output()
    os.write(output.sink, b"\0starting\n")
    for move in range(3000):
        output.note_question(((0, move, 0),))
        os.write(output.sink, b"%d\n" % move)
    output.note_question(())
    os.write(output.sink, b"ending\n")
    os.close(output.sink)
    output.wait(60)
    assert texts_by_move(output.printout()) == {move: b"%d\n" % move for move in range(3000)}


def test_moves_keep_their_output_on_both_sides_of_what_is_left_out():
    excerpt = Excerpt()
    for move in range(1000):
        excerpt.note_question(((0, move, 0),))
        excerpt.add(b"%999d\n" % move)
    printout = excerpt.printout().under("partner 2").part(-250_000)
    texts = texts_by_move(printout)
    assert b"bytes left out" in printout.text and 500 not in texts
    assert all((b"%999d\n" % move).find(text) >= 0 for move, text in texts.items())
    assert all(texts[move] == b"%999d\n" % move for move in (20, 64, 810, 999))
