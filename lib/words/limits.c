#include "words/limits.h"

#include "wire/protocol.h"
#include "words/findings.h"
#include "words/verdict.h"

/*
 * In these sentences {T} is the trace and a space. {V} is "read" or "written".
 * {t0} is the first text, and {f0} the same as a shortened name. {n0} is the first number, and {s0}
 * an s unless that is 1.
 */
static const char *const sentences[CG_LIMIT_CODE_COUNT] = {
	[CG_LIMIT_STORED] = "{T}{t0}",
	[CG_LIMIT_CALLERS_WARNING] = "{t0}",

	[CG_LIMIT_KILLED] = "{T}is cut off: the run was killed, or the file is incomplete",
	[CG_LIMIT_STOPPED] = "{T}is cut off: {t0}",
	[CG_LIMIT_VALGRIND_FAILED] = "{T}is cut off: Valgrind failed: {t0}",
	[CG_LIMIT_FORKS] = "{T}is of a program that forks, and its children are not recorded; "
			   "--children records them",
	[CG_LIMIT_UNRECORDED_EXEC] =
		"{T}ends where the process started a program that could not be "
		"recorded, such as a 32-bit or setuid one",
	[CG_LIMIT_STATIC_PROGRAM] = "{T}is of a static program, so the C library's internals are "
				    "compared too; --leaf FUNCTION leaves a function's out",
	[CG_LIMIT_UNSORTED] =
		"{T}has an unordered call with over {n0} calls under it, of which only "
		"the last were sorted",
	[CG_LIMIT_JIT_MAP_UNREAD] = "{T}may have generated code left unnamed: {t0}",
	[CG_LIMIT_JIT_MAP_UNUSED] =
		"{T}has no unnamed code that {t0} names; is that the map of this run?",
	[CG_LIMIT_JIT_MAP_AMBIGUOUS] =
		"{T}calls generated code at {n0} place{s0} that its map names "
		"in several ways, so some calls may have the wrong name",

	[CG_LIMIT_ARM64] = "{T}is of arm64, where Valgrind logs branches as calls; they were taken "
			   "out, but a few calls may be under the wrong caller",
	[CG_LIMIT_ARM64_STRIPPED] =
		"{T}is of arm64, where Valgrind logs branches as calls; in code "
		"without symbols they cannot be taken out",
	[CG_LIMIT_CAPPED] = "{T}has {n0} call{s0} at the depth cap of {n1}, where only their order "
			    "can be compared",
	[CG_LIMIT_UNSEEN_AT_CAP] =
		"{T}has {n0} call{s0} at the depth cap of {n1}, where only their "
		"order can be compared and {n2} runtime call{s2} went unseen; "
		"`cgdiff record --exact` has no cap",

	[CG_LIMIT_CALLGRIND_FAILED] = "{T}is cut off: callgrind itself failed an assertion",
	[CG_LIMIT_ENDS_AT_EXEC] = "{T}ends where the process started another program, which is not "
				  "in it; if it is a wrapper, record the real program",
	[CG_LIMIT_SPAWN_FAULT] = "{T}shows a child of system() or posix_spawn() killed by the "
				 "logging itself; record with --fn-skip=__spawni_child",
	[CG_LIMIT_LOGGING_FAULT] =
		"{T}ends in a fault that the logging itself may have caused; see cgdiff-log(5)",
	[CG_LIMIT_SCOPES_OVERLAP] = "{T}lacks calls: logging went off while two threads were "
				    "inside the --ct-verbose1= function",
	[CG_LIMIT_SCOPED_THREADS] = "{T}is a scoped log of several threads, so some calls may be "
				    "under the wrong thread",
	[CG_LIMIT_SHARED_LOG] =
		"{T}was written by two processes at once, whose calls cannot be told apart; use "
		"`cgdiff record`, or give Valgrind --log-file=run.%p.log",
	[CG_LIMIT_BROKEN_LINES] = "{T}has {n0} broken line{s0}, left out; the first is line {n1}",
	[CG_LIMIT_UNSURE_DEPTHS] = "{T}has other output in front of {n0} call{s0} whose depth is "
				   "therefore unsure; record with --log-file",
	[CG_LIMIT_UNREAD_OBJECT] = "{T}lacks the calls in {t0}, which Valgrind could not read "
				   "({t1}); use a newer Valgrind, or try `strip -g`",
	[CG_LIMIT_LOST_PROGRAMS] = "{T}lacks {n0} program{s0} that its processes started; give "
				   "Valgrind --trace-children=yes",
	[CG_LIMIT_MORE_OF_LOGS] = "{T}has {n0} more such warning{s0} about its logs",

	[CG_LIMIT_UNKNOWN_LINES] =
		"{T}has {n0} line{s0} of an unknown kind, left out; the first is line {n1}",
	[CG_LIMIT_MISSING_PART] =
		"{T}is not the whole run: it starts at part {n0}, and part {n1} is missing",
	[CG_LIMIT_WRONG_TOTALS] = "{T}has costs that do not add up to the totals: line of part "
				  "{n0}, so it may be damaged",
	[CG_LIMIT_LAZY_BINDING] = "{T}counts the first call of each library function under {t0}"
				  ", not under its caller; record with LD_BIND_NOW=1",
	[CG_LIMIT_PARTLY_DROPPED] =
		"{T}has functions, such as {f0}, that run both inside and outside what the rules "
		"drop; a profile adds the two up, so all their calls are compared",
	[CG_LIMIT_OBJECT_WITHOUT_NAMES] = "{T}has offsets in place of names for {t0}: it {t1}",
	[CG_LIMIT_UNKNOWN_OBJECTS] =
		"{T}does not say which file some functions are in, so they have no names; enable "
		"the events lttng_ust_statedump:* and lttng_ust_lib:*",
	[CG_LIMIT_NO_THREAD_IDS] = "{T}does not tell threads apart; record with `lttng add-context "
				   "-u -t vpid -t vtid`",
	[CG_LIMIT_STARTS_LATE] = "{T}starts in mid-run: tracing began after the program did",
	[CG_LIMIT_UNKNOWN_RECORDS] =
		"{T}had {n0} optional record{s0} from a newer cgdiff, which pruning left out",

	[CG_LIMIT_GUESSED] =
		"in {T}the callers of some library calls had to be guessed; record with "
		"--skip-plt=no to be sure",
	[CG_LIMIT_GUESSED_IN_BOTH] = "in both logs the callers of some library calls had to be "
				     "guessed; record with --skip-plt=no to be sure",
	[CG_LIMIT_KNOWN_BY_OFFSET] =
		"functions without symbols are known by their offsets, which "
		"hold for one build only; if the builds differ, record with symbols",
	[CG_LIMIT_MATCHED_BY_OFFSET] =
		"functions without symbols in two builds were matched by offset alone",
	[CG_LIMIT_NAMESAKES] = "functions that share a name were not told apart",
	[CG_LIMIT_SIGCHLD_HANDLERS] = "handlers of SIGCHLD were not compared",
	[CG_LIMIT_EXIT_STATUS] =
		"the calls are the same, but A's exit status was {t0} and B's {t1}",
	[CG_LIMIT_CHILD_STATUS] = "the process `{t0}` exits with {n0} in A, with {n1} in B",
	[CG_LIMIT_ONE_JIT_MAP] = "generated code stays unnamed: only one side left a map of it",
	[CG_LIMIT_COMPILERS_NOT_SET_ASIDE] =
		"what only the compilers changed could not be set aside: {t0}",
	[CG_LIMIT_BINARY_CHANGED] = "{t0} has changed since {T}was recorded, so it does not match "
				    "and is not used for source lines",
	[CG_LIMIT_GIVEN_BINARY_UNUSED] = "{t0} does not match {t1}, so it is not used",
	[CG_LIMIT_GIVEN_BINARY_PROBLEM] = "{t0} {t1}",

	[CG_LIMIT_IDLE_RULE] = "the rule '{t0}' matches nothing",
	[CG_LIMIT_IDLE_RULE_NEAR_NAME] =
		"the rule '{t0}' matches nothing; the nearest name is {f1}",
	[CG_LIMIT_IDLE_RULE_NEAR_OBJECT] =
		"the rule '{t0}' matches nothing; the nearest object is {f1}",
	[CG_LIMIT_NO_CALL_LEFT] =
		"the rules leave no call of {t0}, so all that is left of the other "
		"run differs",
	[CG_LIMIT_NOISE_LEFT] =
		"some of the noise in {t0} is left, as learning did not come to an end",
	[CG_LIMIT_MOSTLY_NOISE] =
		"with the noise discounted, under half of A's calls were compared in order",

	[CG_LIMIT_LONE_EVENTS] = "only {T}records these events, so they are not compared:{t0}",
	[CG_LIMIT_LONE_PARTS] = "only {T}has several parts, so their sum is compared",
	[CG_LIMIT_KNOWN_BY_ADDRESS] = "functions without a name are known by their address, which "
				      "means nothing across builds",
	[CG_LIMIT_COSTS_OF_PRUNED] =
		"{T}was pruned of calls, but not of their counts, so the costs "
		"are those of the whole run, whatever the rules",
	[CG_LIMIT_COSTS_OF_THREADS] = "{T}has the counts of all threads together, so the costs are "
				      "those of the whole run, whatever the rules",
	[CG_LIMIT_COSTS_READ_ONCE] = "{T}cannot be read again, so the costs are those of the whole "
				     "run, whatever the rules",
	[CG_LIMIT_COST_WITHIN_NOISE] = "{t0} is over the limit from A, but not from the good runs, "
				       "which range from {n0} to {n1}",

	/* These follow "Not compared:". */
	[CG_LIMIT_TAIL_CALLS] =
		"tail calls between functions without symbols (see --keep branches)",
	[CG_LIMIT_MACHINE_CODE] = "the machine code of {n0} function{s0}",
	[CG_LIMIT_UNALIGNED_BRANCHES] =
		"the branches of {n0} call{s0} that could not be lined up, as "
		"where the machine code differs",
	[CG_LIMIT_VALUES_IN_OBJECT] = "the values of {n0} call{s0} in {t0}, which {t1}",
	[CG_LIMIT_VALUES_IN_OBJECTS] =
		"the values of {n0} call{s0} in {t0} (and {n1} such file{s1}), which {t1}",
	[CG_LIMIT_UNDESCRIBED_VALUES] =
		"the values of {n0} call{s0} that the debug information does "
		"not describe, such as those of {f0}",
	[CG_LIMIT_TOO_MANY_FILES] = "the files that were {V} after the first {n1}",
	[CG_LIMIT_TOO_MANY_LOOKUPS] = "the variables and system calls after the first {n1}",
	[CG_LIMIT_PAUSED] = "what was {V} while recording was paused",
	[CG_LIMIT_LINE_ORDER] =
		"the order of the lines of {t0}, which several threads or processes wrote",
};

static const char *verb_of(const struct cg_limit *limit)
{
	return limit->aspect == CGDIFF_ASPECT_INPUT ? "read" : "written";
}

static void say_field(struct cg_words *words, const char *field, const struct cg_limit *limit,
		      const char *const labels[2])
{
	const size_t index = (size_t)(field[1] - '0');
	char name[200];
	if (*field == 'T' && labels)
		cg_say(words, "%s ", labels[limit->sides == cg_side_bit(CGDIFF_B)]);
	if (*field == 'T' && limit->log)
		cg_say(words, "has a log, %s, that ", limit->log);
	else if (*field == 'V')
		cg_say(words, "%s", verb_of(limit));
	else if (*field == 't')
		cg_say(words, "%s", limit->texts[index]);

	else if (*field == 'f')
		cg_say(words, "%s",
		       cgdiff_shorten_name(limit->texts[index], name,
					   limit->kind == CGDIFF_DOUBT_UNREAD ? 64 : sizeof(name)));
	else if (*field == 'n')
		cg_say(words, "%s", cgdiff_cardinal(limit->numbers[index]).text);
	else if (*field == 's')
		cg_say(words, "%s", cg_plural(limit->numbers[index]));
}

static void fill_in(struct cg_words *words, const char *sentence, const struct cg_limit *limit,
		    const char *const labels[2])
{
	for (const char *field; (field = strchr(sentence, '{'));
	     sentence = strchr(field, '}') + 1) {
		cg_say(words, "%.*s", (int)(field - sentence), sentence);
		say_field(words, field + 1, limit, labels);
	}
	cg_say(words, "%s", sentence);
}

/* "3 values that are optimised out", or "5 values that differ only in a pid (3) or a time (2)". */
static void say_reasons(struct cg_words *words, const struct cg_limit *limit, const char *one,
			const char *many, const char *const reasons[CG_LIMIT_NUMBERS - 1])
{
	const uint64_t total = limit->numbers[0], *counts = limit->numbers + 1;
	uint64_t said = 0;
	cg_say(words, "%s %s ", cgdiff_cardinal(total).text, total == 1 ? one : many);
	for (size_t i = 0; i < CG_LIMIT_NUMBERS - 1 && reasons[i]; said += counts[i++]) {
		if (counts[i] == 0)
			continue;
		cg_say(words, "%s%s",
		       said == 0                  ? ""
		       : said + counts[i] < total ? ", "
						  : " or ",
		       reasons[i]);
		if (counts[i] < total)
			cg_say(words, " (%s)", cgdiff_cardinal(counts[i]).text);
	}
}

static void say_unseen(struct cg_words *words, const struct cg_limit *limit)
{
	static const char *const hows[] = {
		[CG_UNSEEN_MAPPED] = "through a memory mapping",
		[CG_UNSEEN_IN_KERNEL] = "without passing through the program",
		[CG_UNSEEN_QUEUED] = "with asynchronous I/O",
		[CG_UNSEEN_SOCKET] = "to sockets",
		[CG_UNSEEN_REASONS] = "in too many scattered pieces",
	};
	const uint64_t others = limit->numbers[0] - 1;
	if (limit->code == CG_LIMIT_UNSEEN_BYTES) {
		cg_say(words, "what was");
	} else {
		cg_say_escaped(words, cg_span_of(limit->texts[0]));
		if (others > 0)
			cg_say(words, " and %s other file%s", cgdiff_cardinal(others).text,
			       cg_plural(others));
		cg_say(words, ", which %s", others > 0 ? "were" : "was");
	}
	cg_say(words, " %s %s", verb_of(limit), hows[CG_MIN(limit->numbers[1], CG_UNSEEN_REASONS)]);
}

static void say_moved_functions(struct cg_words *words, const struct cg_limit *limit)
{
	char name[65];
	cg_say(words, "%s", cgdiff_shorten_name(limit->texts[0], name, sizeof(name)));
	fill_in(words,
		limit->numbers[0] == 0 ? " comes"
		: limit->numbers[1]    ? " and at least {n0} more function{s0} come"
				       : " and {n0} more function{s0} come",
		limit, NULL);
	fill_in(words, " from {t1} in A, but from {t2} in B", limit, NULL);
}

void cg_say_limit(struct cg_words *words, const struct cg_limit *limit, const char *const labels[2])
{
	switch (limit->code) {
	case CG_LIMIT_BARE:
		cg_say_kind_of_limit(words, limit->kind, limit->sides);
		break;
	case CG_LIMIT_MOVED_FUNCTIONS:
		say_moved_functions(words, limit);
		break;
	case CG_LIMIT_UNCOUNTED:
		cg_say_differing(words, limit->aspect);
		break;
	case CG_LIMIT_NEW_CALL_AS_NOISE:
	case CG_LIMIT_LOST_CALL_AS_NOISE:
		cg_say_departure(words, limit->texts[0], limit->texts[1],
				 limit->code == CG_LIMIT_NEW_CALL_AS_NOISE ? CGDIFF_B : CGDIFF_A,
				 limit->numbers[0]);
		cg_say(words, "; that was taken for noise, as they too differ there, and more good "
			      "runs would tell");
		break;
	case CG_LIMIT_OMITTED_VALUES:
		say_reasons(words, limit, "value that is", "values that are",
			    (const char *[CG_LIMIT_NUMBERS]){
				    "of a type that is not read", "optimised out",
				    "declared otherwise in A than in B" });
		break;
	case CG_LIMIT_EXCUSED_VALUES:
		say_reasons(words, limit, "value that differs only in",
			    "values that differ only in",
			    (const char *[CG_LIMIT_NUMBERS]){
				    "an address", "a pid", "a time",
				    "the name of the program or of a temporary file",
				    "bytes that are no text" });
		break;
	case CG_LIMIT_UNSEEN_FILES:
	case CG_LIMIT_UNSEEN_BYTES:
		say_unseen(words, limit);
		break;
	default:
		fill_in(words, sentences[limit->code], limit, labels);
	}
}

/* The others stand in the verdict, or under the report as what was not compared. */
static bool is_warning(const struct cg_limit *limit)
{
	return limit->code != CG_LIMIT_BARE && limit->code != CG_LIMIT_CHILD_STATUS &&
	       limit->kind != CGDIFF_DOUBT_UNREAD && limit->kind != CGDIFF_DOUBT_UNCOUNTED &&
	       limit->kind != CGDIFF_DOUBT_NAMESAKES && limit->kind != CGDIFF_DOUBT_SIGCHLD &&
	       limit->kind != CGDIFF_DOUBT_OFFSETS;
}

/* Returns the text that is kept, or NULL if the list has this sentence already. */
static const char *keep_if_new(struct cg_limits *limits, const struct cg_limit *limit,
			       const char *text, struct cgdiff_error *err)
{
	for (size_t i = 0; i < limits->worded.count; i++)
		if (strcmp(limits->worded.at[i].text, text) == 0) {
			limits->worded.at[i].sides |= limit->sides;
			return NULL;
		}
	return cg_strings_printf(&limits->texts, err, "%s", text)
		       ? limits->texts.at[limits->texts.count - 1]
		       : NULL;
}

size_t cg_word_limits(struct cg_limits *limits, const char *const labels[2], uint32_t decisive,
		      struct cgdiff_error *err)
{
	struct cg_words words = { .err = err };
	size_t narrowing = 0;
	for (size_t i = 0; i < limits->list.count; i++) {
		const struct cg_limit *limit = &limits->list.at[i];
		cg_say_limit(&words, limit, labels);
		const struct cgdiff_limit worded = {
			.kind = limit->kind,
			.text = keep_if_new(limits, limit, cg_end_sentence(&words).text, err),
			.sides = limit->sides,
			.aspect = limit->aspect,
			.count = limit->kind == CGDIFF_DOUBT_UNREAD ? limit->numbers[0] : 0,
			.rule = limit->kind == CGDIFF_DOUBT_IDLE_RULE ? (size_t)limit->numbers[0]
								      : 0,
		};
		if (!worded.text || !CG_PUSH(limits->worded, worded, err) ||
		    (is_warning(limit) && !CG_PUSH(limits->warnings, worded.text, err)) ||
		    !cg_limit_narrows(limit, decisive))
			continue;
		struct cgdiff_limit *place = &limits->worded.at[narrowing++];
		memmove(place + 1, place, (limits->worded.count - narrowing) * sizeof(*place));
		*place = worded;
	}
	cg_words_free(&words);
	limits->lent = (struct cgdiff_caveats){ limits->worded.at, limits->worded.count,
						limits->warnings.at, limits->warnings.count };
	return narrowing;
}
