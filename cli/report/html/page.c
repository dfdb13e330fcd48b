#include "report/html/page.h"

#include <string.h>

#include "support/escape.h"

enum {
	LONGEST_NAME = 160,
	LONGEST_TOOLTIP = 600
};

/* Opens what a link leads to. Without it a link still scrolls there, and Enter opens it. */
static const char script[] =
	"function reveal(hash){const target=document.getElementById(hash.slice(1));"
	"for(let at=target;at;at=at.parentElement)if(at.localName=='details')at.open=true;"
	"target?.scrollIntoView()}"
	"addEventListener('click',event=>{const link=event.target.closest('a');"
	"if(link)reveal(link.getAttribute('href'))});"
	"addEventListener('hashchange',()=>reveal(location.hash));reveal(location.hash)";

/* The page can load nothing, and run nothing but that script: this is its SHA-256 in base 64. */
static const char policy[] = "default-src 'none'; style-src 'unsafe-inline'; "
			     "script-src 'sha256-9GLHBHmeDSGf5dZ5uDPuKuE1bR0hpGFlwSbmGoDSt28='";

void html_open_title(FILE *file)
{
	fprintf(file,
		"<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"%s\"/>\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
		"<title>cgdiff: ",
		policy);
}

void html_open_body(FILE *file)
{
	fputs("</title>\n<style>\n", file);
	html_style(file);
	fputs("</style>\n</head>\n<body>\n<main>\n", file);
}

void html_close_page(FILE *file)
{
	fprintf(file,
		"</main>\n<footer>cgdiff %s. Tab moves among links and folds; Enter follows or "
		"opens them.</footer>\n<script>%s</script>\n</body>\n</html>\n",
		cgdiff_version(), script);
}

void html_code(FILE *file, const char *name)
{
	char buffer[LONGEST_TOOLTIP + 1];
	fputs("<code", file);
	if (strnlen(name, LONGEST_NAME + 1) > LONGEST_NAME) {
		fputs(" title=\"", file);
		put_markup(file, cgdiff_shorten_name(name, buffer, sizeof(buffer)));
		fputc('"', file);
		name = cgdiff_shorten_name(name, buffer, LONGEST_NAME + 1);
	}
	fputc('>', file);
	put_markup(file, name);
	fputs("</code>", file);
}

void html_labelled(FILE *file, const char *place, const char *text, const struct cgdiff_span *names)
{
	if (place)
		html_code(file, place);
	fputs(place && text ? ": " : "", file);
	if (text)
		put_sentence(&(struct document){ &(struct sink){ .file = file }, &html_renderer },
			     text, names);
}

void html_warning(FILE *file, const char *subject, const char *warning)
{
	fputs("<p class=\"warning\"><b>Warning:</b> ", file);
	html_labelled(file, subject, warning, NULL);
	fputs("</p>\n", file);
}

void html_sizes(FILE *file, uint64_t only_a, uint64_t only_b)
{
	if (only_a > 0)
		fprintf(file, " <small class=\"a\">&#8722;%s</small>",
			cgdiff_cardinal(only_a).text);
	if (only_b > 0)
		fprintf(file, " <small class=\"b\">+%s</small>", cgdiff_cardinal(only_b).text);
}
