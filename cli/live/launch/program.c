#include "live/launch/program.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/inputs.h"
#include "support/quote.h"
#include "support/system.h"

#define BLANKS " \t\n"

static const char name_characters[] =
	"0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

static bool starts_assignment(const char *text)
{
	const size_t length = strspn(text, name_characters);
	return length > 0 && text[length] == '=' && (text[0] < '0' || text[0] > '9');
}

static const char *skip_blanks(const char *text)
{
	while ((*text && strchr(BLANKS, *text)) || strncmp(text, "\\\n", 2) == 0)
		text += *text == '\\' ? 2 : 1;
	return text;
}

/* Copies one word without its quotes. Returns what follows it, or NULL if a quote stays open. */
static const char *take_word(const char *text, char *word, struct split *split)
{
	char quote = 0;
	if (*text == '~' || *text == '#')
		split->unexpanded = *text;
	for (; *text && (quote || !strchr(BLANKS, *text)); text++) {
		if (*text == quote) {
			quote = 0;
		} else if (!quote && (*text == '\'' || *text == '"')) {
			quote = *text;
		} else if (*text == '\\' && quote != '\'' && text[1] &&
			   (!quote || strchr("$`\"\\\n", text[1]))) {
			if (*++text != '\n')
				*word++ = *text;
		} else {
			if (quote != '\'' && strchr(quote ? "$`" : "$`|&;<>()*?", *text))
				split->unexpanded = *text;
			*word++ = *text;
		}
	}
	*word = '\0';
	return quote ? NULL : text;
}

bool split_command(struct program *program, const char *command, struct split *split)
{
	char *word = checked(malloc(strlen(command) + 1));
	bool ok = word != NULL;
	*split = (struct split){ 0 };
	while (ok && *(command = skip_blanks(command))) {
		const bool assigns = program->words.count == 0 && starts_assignment(command);
		command = take_word(command, word, split);
		if (!command)
			split->problem = "a quote is not closed";
		ok = command && string_list_add(assigns ? &program->environment : &program->words,
						format_string("%s", word));
	}
	free(word);
	if (ok && program->words.count == 0)
		split->problem = "it names no program";
	return ok && !split->problem;
}

bool add_words(struct string_list *list, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count && words[i]; i++)
		if (!string_list_add(list, format_string("%s", words[i])))
			return false;
	return true;
}

static bool can_run(const char *path)
{
	struct stat status;
	if (stat(path, &status) != 0)
		return false;
	errno = S_ISDIR(status.st_mode) ? EISDIR : EACCES;
	return S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

char *search_path(const char *name, const char *folders)
{
	if (strchr(name, '/'))
		return can_run(name) ? format_string("%s", name) : NULL;
	for (const char *folder = folders ? folders : "/usr/bin:/bin";; folder++) {
		const int length = (int)strcspn(folder, ":");
		char *path = format_string("%.*s%s/%s", length, folder, length ? "" : ".", name);
		if (!path || can_run(path))
			return path;
		free(path);
		folder += length;
		if (!*folder)
			break;
	}
	errno = ENOENT;
	return NULL;
}

const char *variable_of(const struct program *program, const char *name)
{
	const size_t length = strlen(name);
	for (size_t i = program->environment.count; i-- > 0;) {
		const char *setting = program->environment.at[i];
		if (strncmp(setting, name, length) == 0 && setting[length] == '=')
			return setting + length + 1;
	}
	return getenv(name);
}

bool find_program(struct program *program)
{
	const char *name = program->words.at[0];
	program->path = search_path(name, variable_of(program, "PATH"));
	if (program->path)
		return true;
	if (strchr(name, '/'))
		complain("cannot run %s: %s", name, strerror(errno));
	else if (can_run(name))
		complain("cannot run %s: command not found; write ./%s for the one in this folder",
			 name, name);
	else
		complain("cannot run %s: command not found", name);
	return false;
}

struct file_head read_head(const char *path)
{
	struct file_head head = { "" };
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd >= 0)
		read_some(fd, head.text, sizeof(head.text) - 1);
	close_fd(&fd);
	return head;
}

bool is_script(const struct program *program)
{
	static const char *const shells[] = { "sh", "ash", "bash", "dash", "ksh", "zsh" };
	const char *slash = strrchr(program->path, '/');
	for (size_t i = 0; slash && i < COUNT(shells); i++)
		if (strcmp(slash + 1, shells[i]) == 0)
			return true;
	return strncmp(read_head(program->path).text, "#!", 2) == 0;
}

static bool is_dump(const char *path)
{
	struct stat status;
	struct cgdiff_trace *trace = NULL;
	const bool dump = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
			  cgdiff_trace_open(&trace, path, NULL, NULL) == CGDIFF_OK &&
			  cgdiff_trace_info(trace)->format == CGDIFF_FORMAT_DUMP;
	cgdiff_trace_close(trace);
	return dump;
}

/* `record -o fast ./bench fast` may be repeated: there the word is no input, but the last dump. */
static bool note_argument(const char *word, const char *output)
{
	return strcmp(word, "-") == 0 || (strcmp(word, output) == 0 && is_dump(word)) ||
	       note_input(word);
}

bool spares_program(const char *output, const struct program *program)
{
	for (size_t i = 1; output && i < program->words.count; i++) {
		const char *word = program->words.at[i], *equals = strchr(word, '=');
		if (!note_argument(word, output) || (equals && !note_argument(equals + 1, output)))
			return false;
	}
	return spares_inputs(output, &program->path, 1);
}

char *label_of(const struct program *program, bool reveals_secrets)
{
	char *label = NULL;
	size_t length;
	FILE *file = checked(open_memstream(&label, &length));
	if (!file)
		return NULL;
	for (size_t i = 0; i < program->words.count; i++) {
		fputs(i ? " " : "", file);
		put_shell_word(file, program->words.at[i]);
	}
	fclose(file);
	if (checked(label) && !reveals_secrets)
		cgdiff_mask_command(label);
	return label;
}

void program_free(struct program *program)
{
	string_list_free(&program->words);
	string_list_free(&program->environment);
	free(program->path);
}
