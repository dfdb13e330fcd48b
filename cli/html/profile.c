#include "html/profile.h"

#include "html/page.h"

bool html_profile(const struct sink *out, const struct profile_report *report)
{
	struct capture capture;
	if (!capture_open(&capture))
		return false;
	put_profile_report(&capture.sink, report);
	fputs("<pre>", out->file);
	const bool ok = html_captured(out->file, &capture);
	fputs("</pre>\n", out->file);
	return ok;
}

bool html_profile_page(const struct sink *out, const struct profile_report *report)
{
	html_open_pair(out->file, report->inputs,
		       report->summary->same ? "The runs made the same calls" : NULL);
	html_caveats(out->file, report->summary->caveats);
	const bool ok = html_profile(out, report);
	html_close_page(out->file);
	return ok;
}
