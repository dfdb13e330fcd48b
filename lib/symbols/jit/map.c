#include "symbols/jit/map.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/jit/file.h"
#include "trace/limits.h"

struct cg_jit_map {
	char *path;
	struct cg_jit_file file;
	struct cg_code_ranges ranges;
	struct cgdiff_error problem; /* With a live map. It must not cost the recording. */
	uint64_t named, ambiguous;
};

/* Takes over `input`, which is NULL if opening it failed. */
static bool read_entries(struct cg_jit_map *map, struct cg_input *input, struct cgdiff_error *err)
{
	const bool ok = input && cg_jit_file_read(&map->file, input, &map->ranges, err);
	cg_input_close(input);
	return ok;
}

static void read_new_entries(struct cg_jit_map *map)
{
	const int fd = open(map->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return;
	struct stat status;
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
	    (uint64_t)status.st_size > map->file.offset &&
	    lseek(fd, (off_t)map->file.offset, SEEK_SET) >= 0)
		read_entries(map, cg_input_open_fd(fd, map->path, &map->problem), &map->problem);
	close(fd);
}

static const char *name_code(void *context, uint64_t address)
{
	struct cg_jit_map *map = context;
	struct cg_code_name found = cg_code_ranges_find(&map->ranges, address);
	if (!found.name && map->file.growing && !cg_failed(&map->problem)) {
		read_new_entries(map);
		found = cg_code_ranges_find(&map->ranges, address);
	}
	map->named += found.name != NULL;
	map->ambiguous += found.ambiguous;
	return found.name;
}

struct cg_jit_map *cg_jit_map_attach(struct cg_symbols *symbols, const char *path, bool live,
				     struct cgdiff_error *err)
{
	struct cg_jit_map *map = cg_allocate(sizeof(*map), err);
	if (!map)
		return NULL;
	map->file.growing = live;
	map->path = cg_copy_string(path, strlen(path), err);
	if (!map->path || (!live && !read_entries(map, cg_input_open(path, err), err))) {
		cg_jit_map_free(map);
		return NULL;
	}
	symbols->namer = (struct cg_namer){ map, name_code };
	return map;
}

bool cg_jit_map_conclude(const struct cg_jit_map *map, struct cg_facts *facts,
			 struct cgdiff_error *err)
{
	if (!map)
		return true;
	if (cg_failed(&map->problem))
		return cg_store_limit(facts, err, CG_LIMIT_JIT_MAP_UNREAD,
				      .texts = { map->problem.message });
	if (map->named == 0 && !map->file.growing)
		return cg_store_limit(facts, err, CG_LIMIT_JIT_MAP_UNUSED, .texts = { map->path });
	return map->ambiguous == 0 || cg_store_limit(facts, err, CG_LIMIT_JIT_MAP_AMBIGUOUS,
						     .numbers = { map->ambiguous });
}

void cg_jit_map_free(struct cg_jit_map *map)
{
	if (!map)
		return;
	cg_code_ranges_free(&map->ranges);
	free(map->path);
	free(map);
}
