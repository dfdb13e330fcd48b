#include "support/console.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "support/escape.h"

enum {
	DEFAULT_COLUMNS = 80
};

__attribute__((format(printf, 2, 0))) static void print_message(const char *label,
								const char *format, va_list args)
{
	char message[4096];
	vsnprintf(message, sizeof(message), format, args);
	flockfile(stderr);
	fputs(label, stderr);
	put_text(stderr, message);
	fputc('\n', stderr);
	funlockfile(stderr);
}

void complain(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	print_message("cgdiff: ", format, args);
	va_end(args);
}

void warn_user(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	print_message("cgdiff: warning: ", format, args);
	va_end(args);
}

const struct cgdiff_limit *limit_of_warning(const struct cgdiff_caveats *caveats, size_t index)
{
	const struct cgdiff_limit *limit = caveats->all;
	while (limit->text != caveats->warnings[index])
		limit++;
	return limit;
}

void warn_of_caveats(const struct cgdiff_caveats *caveats)
{
	for (size_t i = 0; i < caveats->warning_count; i++)
		warn_user("%s", caveats->warnings[i]);
}

bool succeeded(enum cgdiff_status status, const struct cgdiff_error *err)
{
	if (status != CGDIFF_OK)
		complain("%s", err->message);
	return status == CGDIFF_OK;
}

static _Thread_local unsigned failed_allocations;

unsigned memory_failures(void)
{
	return failed_allocations;
}

void *checked(void *memory)
{
	failed_allocations += !memory;
	if (!memory)
		complain("out of memory");
	return memory;
}

void *grow_array(void *array, size_t *capacity, size_t item_size)
{
	const size_t larger = 2 * *capacity + 8;
	void *grown = checked(realloc(array, larger * item_size));
	if (grown)
		*capacity = larger;
	return grown;
}

static bool wants_color(enum color_choice color, bool terminal)
{
	const char *no_color = getenv("NO_COLOR"), *term = getenv("TERM");
	if (color != COLOR_AUTO)
		return color == COLOR_ALWAYS;
	return terminal && !(no_color && *no_color) && !(term && strcmp(term, "dumb") == 0);
}

/* The sink has the standard stream that serves without a path. */
static bool open_sink(struct sink *sink, const char *path, enum color_choice color)
{
	struct cgdiff_error err;
	if (path) {
		if (!succeeded(cgdiff_output_open(&sink->output, path, &err), &err))
			return false;
		const int fd = fcntl(cgdiff_output_fd(sink->output), F_DUPFD_CLOEXEC, 0);
		sink->file = fd < 0 ? NULL : fdopen(fd, "w");
		if (!sink->file) {
			complain("cannot write %s: %s", path, strerror(errno));
			if (fd >= 0)
				close(fd);
			cgdiff_output_close(sink->output);
			return false;
		}
	}
	const bool terminal = isatty(fileno(sink->file));
	struct winsize size;
	if (terminal)
		sink->columns = ioctl(fileno(sink->file), TIOCGWINSZ, &size) == 0 && size.ws_col > 0
					? size.ws_col
					: DEFAULT_COLUMNS;
	sink->color = wants_color(color, terminal);
	return true;
}

bool is_flushed(FILE *file)
{
	/* After a failed write, one more byte brings the reason back into errno. */
	if (ferror(file))
		fputc('\n', file);
	return fflush(file) == 0 && !ferror(file);
}

bool sink_open(struct sink *sink, const char *path, enum color_choice color)
{
	*sink = (struct sink){ .file = stdout, .path = path ? path : "standard output" };
	return open_sink(sink, path, color);
}

bool sink_open_for_errors(struct sink *sink, const char *path, enum color_choice color)
{
	*sink = (struct sink){ .file = stderr, .path = path ? path : "standard error" };
	return open_sink(sink, path, color);
}

bool sink_close(struct sink *sink, bool keep)
{
	struct cgdiff_error err;
	bool ok = is_flushed(sink->file);
	if (!ok && errno != EPIPE)
		complain("cannot write %s: %s", sink->path, strerror(errno));
	if (sink->output) {
		fclose(sink->file);
		ok = ok && (!keep || succeeded(cgdiff_output_commit(sink->output, &err), &err));
		cgdiff_output_close(sink->output);
	}
	*sink = (struct sink){ 0 };
	return ok;
}

bool spool_open(struct sink *spool, const struct sink *model)
{
	struct cgdiff_error err;
	int fd;
	*spool = (struct sink){ .color = model->color,
				.columns = model->columns,
				.speller = model->speller,
				.path = "a scratch file" };
	if (!succeeded(cgdiff_scratch_open(&fd, &err), &err))
		return false;
	spool->file = checked(fdopen(fd, "w+"));
	if (!spool->file)
		close(fd);
	return spool->file != NULL;
}

bool spool_failed(const struct sink *spool)
{
	complain("cannot write %s (TMPDIR picks the folder): %s", spool->path, strerror(errno));
	return false;
}

bool spool_is_whole(const struct sink *spool)
{
	return !spool->file || is_flushed(spool->file) || spool_failed(spool);
}

bool spool_drain(const struct sink *spool, const struct sink *out)
{
	if (!spool->file)
		return true;
	char buffer[BUFSIZ];
	off_t left = ftello(spool->file);
	bool ok = left >= 0 && !ferror(spool->file) && fseeko(spool->file, 0, SEEK_SET) == 0;
	while (ok && left > 0 && !ferror(out->file)) {
		const size_t wanted = (size_t)MIN(left, (off_t)sizeof(buffer));
		ok = fread(buffer, 1, wanted, spool->file) == wanted;
		fwrite(buffer, 1, ok ? wanted : 0, out->file);
		left -= (off_t)wanted;
	}
	return (ok && fseeko(spool->file, 0, SEEK_SET) == 0) || spool_failed(spool);
}

void spool_close(struct sink *spool)
{
	if (spool->file)
		fclose(spool->file);
	spool->file = NULL;
}

void set_style(const struct sink *sink, enum style style)
{
	static const char *const codes[] = {
		[STYLE_PLAIN] = "0", [STYLE_BOLD] = "1",   [STYLE_A] = "31",
		[STYLE_B] = "32",    [STYLE_PLACE] = "36",
	};
	if (sink->color)
		fprintf(sink->file, "\033[%sm", codes[style]);
}

struct phrase counted(uint64_t count, const char *noun)
{
	struct phrase phrase;
	snprintf(phrase.text, sizeof(phrase.text), "%s %s%s", cgdiff_cardinal(count).text, noun,
		 plural(count));
	return phrase;
}
