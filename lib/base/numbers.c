/* Numbers as a sentence writes them, whatever the locale. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cgdiff_support.h"

struct cgdiff_number cgdiff_cardinal(uint64_t number)
{
	struct cgdiff_number out = { { 0 } };
	char digits[24];
	const int count = snprintf(digits, sizeof(digits), "%" PRIu64, number);
	size_t length = 0;
	for (int i = 0; i < count; i++) {
		if (i > 0 && (count - i) % 3 == 0)
			out.text[length++] = ',';
		out.text[length++] = digits[i];
	}
	return out;
}

struct cgdiff_number cgdiff_ordinal(uint64_t number)
{
	static const char suffixes[4][3] = { "th", "st", "nd", "rd" };
	const bool teen = number % 100 / 10 == 1;
	struct cgdiff_number out = cgdiff_cardinal(number);
	memcpy(out.text + strlen(out.text), suffixes[teen || number % 10 > 3 ? 0 : number % 10], 3);
	return out;
}
