/* scatter COUNT ODD: writes that many small files. If ODD is 1, one near the end differs. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

int main(int count, char **words)
{
	if (count != 3 || mkdir("scattered", 0777) != 0)
		return 2;
	const long files = strtol(words[1], NULL, 10), odd = strtol(words[2], NULL, 10);
	for (long i = 0; i < files; i++) {
		char path[64];
		snprintf(path, sizeof(path), "scattered/%ld.txt", i);
		FILE *file = fopen(path, "w");
		if (!file)
			return 2;
		fprintf(file, "row %ld\n", i + odd * (i == files * 9 / 10));
		fclose(file);
	}
	return 0;
}
