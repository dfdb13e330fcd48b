/*
 * jit_compiler SHIFT ORDER: generates the functions alpha and beta, SHIFT pages into its buffer,
 * and calls them as the letters of ORDER say. beta calls back. It describes them in perf.map,
 * jit.dump and oprofile.dump before it runs them. For x86-64.
 */
#define _DEFAULT_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
	PAGE = 4096,
	PAGES = 16,
	NAME_BYTES = 16
};

static FILE *perf_map, *jitdump, *oprofile;

static void put32(FILE *file, uint32_t value)
{
	fwrite(&value, sizeof(value), 1, file);
}

static void put64(FILE *file, uint64_t value)
{
	fwrite(&value, sizeof(value), 1, file);
}

static void write_headers(void)
{
	const uint32_t jitdump_header[10] = { 0x4A695444, 1, 40, 62 };
	const uint32_t oprofile_header[8] = { 0x4F74496A, 1, 48 };
	fwrite(jitdump_header, sizeof(jitdump_header), 1, jitdump);
	fwrite(oprofile_header, sizeof(oprofile_header), 1, oprofile);
	fwrite("elf64-x86-64\0\0\0", 16, 1, oprofile);
}

static void describe(const char name[NAME_BYTES], const void *code, uint32_t size)
{
	const uint64_t address = (uintptr_t)code;
	fprintf(perf_map, "%lx %x %s\n", (unsigned long)address, size, name);

	put32(jitdump, 0);
	put32(jitdump, 56 + NAME_BYTES + size);
	put64(jitdump, 0); /* The time. */
	put64(jitdump, 0); /* Process and thread. */
	put64(jitdump, address);
	put64(jitdump, address);
	put64(jitdump, size);
	put64(jitdump, 0); /* The function's index. */
	fwrite(name, NAME_BYTES, 1, jitdump);
	fwrite(code, size, 1, jitdump);

	put32(oprofile, 0);
	put32(oprofile, 40 + NAME_BYTES);
	put64(oprofile, 0); /* The time. */
	put64(oprofile, address);
	put64(oprofile, 0); /* No copy of the code follows. */
	put64(oprofile, size);
	fwrite(name, NAME_BYTES, 1, oprofile);
	fflush(NULL);
}

static void callback(void)
{
}

static void run(const unsigned char *code)
{
	void (*function)(void (*)(void));
	memcpy((void *)&function, (const void *)&code, sizeof(function));
	function(callback);
}

int main(int argc, char **argv)
{
	static const unsigned char alpha[] = { 0x90, 0x90, 0xc3 };            /* nop; nop; ret */
	static const unsigned char beta[] = { 0x50, 0xff, 0xd7, 0x58, 0xc3 }; /* Calls rdi. */
	static const char names[2][NAME_BYTES] = { "alpha", "beta (hot)" };
	unsigned char *code = mmap(NULL, (size_t)PAGES * PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	perf_map = fopen("perf.map", "w");
	jitdump = fopen("jit.dump", "w");
	oprofile = fopen("oprofile.dump", "w");
	if (argc != 3 || code == MAP_FAILED || !perf_map || !jitdump || !oprofile)
		return 2;
	code += (size_t)(argv[1][0] - '0') * PAGE;
	memcpy(code, alpha, sizeof(alpha));
	memcpy(code + 64, beta, sizeof(beta));
	write_headers();
	describe(names[0], code, sizeof(alpha));
	describe(names[1], code + 64, sizeof(beta));
	/* Like real generated code, alpha is entered past its start. */
	for (const char *letter = argv[2]; *letter; letter++)
		run(*letter == 'a' ? code + 1 : code + 64);
	return 0;
}
