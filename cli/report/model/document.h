/* A report for people is blocks, stacks and tables. A renderer makes them text or HTML. */
#ifndef CLI_DOCUMENT_H
#define CLI_DOCUMENT_H

#include "support/console.h"

enum block {
	BLOCK_GAP, /* Sets sections apart, where the medium does not. */
	BLOCK_PARAGRAPH,
	BLOCK_LEAD,   /* The sentence to read first. */
	BLOCK_ALERT,  /* A doubt about the whole report. */
	BLOCK_CAVEAT, /* A doubt about what precedes it. */
	BLOCK_DETAIL, /* Belongs to the paragraph before. */
	BLOCK_FOOTNOTE,
	BLOCK_CAPTION, /* Of a list. */
	BLOCK_LIST,
	BLOCK_ITEM,
	BLOCK_CODE,
	BLOCK_CODE_LINE,
	BLOCK_TABLE,
	BLOCK_HEAD_ROW,
	BLOCK_ROW,
	BLOCK_TOTAL_ROW,
	BLOCK_ROW_A, /* Of what only that side has. */
	BLOCK_ROW_B,
	BLOCK_LABEL,   /* Starts a row in place of its numbers. */
	BLOCK_SUBLINE, /* A line of code under the text of such a row. */
	BLOCK_FOLDED,  /* What opens under it, where the medium allows. */
	BLOCK_STRONG,  /* These three stand within a line. */
	BLOCK_ASIDE,
	BLOCK_INDENTED,
	BLOCKS
};

/* Of frames, or else of names alone. */
struct stack {
	const struct cgdiff_frame *frames;
	const char *const *names;
	size_t depth, omitted;
};

/* A frame as it is shown. With a NULL name it stands for `number` frames left out. */
struct frame {
	const char *name;
	uint64_t number; /* Else which call of that name it is, if above 1. */
	struct cgdiff_line source;
	const char *arguments; /* May be NULL. */
	bool is_inlined;
};

struct input_line {
	const char *path, *command; /* The command may be NULL. */
	char extent[200];           /* "1,200 calls in 3 threads, cut off" */
};

struct document {
	const struct sink *out;
	const struct renderer *renderer;
};

struct renderer {
	const char *tags[BLOCKS][2]; /* What stands before and after a block, if anything. */
	enum style styles[BLOCKS];
	size_t outer_frames, inner_frames; /* Shown of a deep stack. */
	size_t list_lines, code_lines;     /* Shown of a long list of rules, and of quoted text. */
	/* These escape. A name is shortened to `room` columns, unless that is 0, in text. */
	size_t (*words)(FILE *file, const char *text);
	size_t (*name)(FILE *file, const char *name, size_t room);
	/* The numbers that start a row, up to a NULL. Returns the columns taken. */
	size_t (*cells)(FILE *file, enum block row, const char *const *cells);
	void (*inputs)(const struct document *doc, const struct input_line inputs[2]);
	void (*frames)(const struct document *doc, const struct frame *frames, size_t count,
		       bool one_to_a_line);
};

void begin_block(const struct document *doc, enum block block);
void end_block(const struct document *doc, enum block block);
/* Our own words, which are not escaped: within a block, and as a whole one. */
void say(const struct document *doc, const char *format, ...) PRINTF_LIKE(2);
void say_block(const struct document *doc, enum block block, const char *format, ...)
	PRINTF_LIKE(3);
/* Text that may come from a trace: within a block, and as a whole one in two pieces. */
void put_words(const struct document *doc, const char *text);
void put_block(const struct document *doc, enum block block, const char *start, const char *rest);
/* A sentence of the library's, with its names shortened; and the same as a block, with a full stop.
 */
void put_sentence(const struct document *doc, const char *sentence,
		  const struct cgdiff_span *names);
void put_sentence_block(const struct document *doc, enum block block, const char *sentence,
			const struct cgdiff_span *names);
/* The same as a string to free. Without a speller, only very long names are shortened. NULL after a
 * complaint. */
char *spell_sentence(struct cgdiff_speller *speller, const char *sentence,
		     const struct cgdiff_span *names);
/* A name in a line that has `taken` other columns. */
void put_code(const struct document *doc, const char *name, size_t taken);
void put_gap(const struct document *doc);
/* Its label and end_block follow. Returns the columns taken. */
size_t begin_row(const struct document *doc, enum block row, const char *const *cells);
/* "file.c:12" as an aside, if it is known. */
void put_source(const struct document *doc, const char *before, struct cgdiff_line source);
/* What follows the name of a frame: its line and its arguments. */
void put_frame_details(const struct document *doc, const struct frame *frame);
/* Whether any of them has a source line. `frames` may be NULL. */
bool has_sources(const struct cgdiff_frame *frames, size_t depth);
/* Leaves out the middle of a deep one. */
void put_stack(const struct document *doc, const struct stack *stack);

/* A name as the sink's report spells it, valid until the next. */
const char *spelled(const struct sink *sink, const char *name, size_t room);
/* Spelt so, in `room` columns unless that is 0. Returns the columns taken. */
size_t put_code_within(const struct document *doc, const char *name, size_t room);
/* How wide a name may be in a line that has `taken` other columns: 0, any, off a terminal. */
size_t name_room(const struct sink *sink, size_t taken);

#define CELLS(...) ((const char *const[]){ __VA_ARGS__, NULL })

#endif
