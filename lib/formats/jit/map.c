#include "formats/jit/map.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/jit/file.h"

struct cg_jit_map {
	struct cg_source *source;
	char *path;
	struct cg_jit_file file;
	struct cg_ranges ranges;
	struct cgdiff_error problem; /* With a live map. It must not cost the recording. */
	uint64_t named, disputed;
};

static void read_on(struct cg_jit_map *map)
{
	const int fd = open(map->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return;
	struct stat status;
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
	    (uint64_t)status.st_size > map->file.offset &&
	    lseek(fd, (off_t)map->file.offset, SEEK_SET) >= 0) {
		struct cg_input *input = cg_input_open_fd(fd, map->path, &map->problem);
		if (input)
			cg_jit_file_read(&map->file, input, &map->ranges, &map->problem);
		cg_input_close(input);
	}
	close(fd);
}

static const char *name_code(void *context, uint64_t address)
{
	struct cg_jit_map *map = context;
	bool disputed;
	const char *name = cg_ranges_find(&map->ranges, address, &disputed);
	if (!name && map->file.growing && !cg_failed(&map->problem)) {
		read_on(map);
		name = cg_ranges_find(&map->ranges, address, &disputed);
	}
	map->named += name != NULL;
	map->disputed += disputed;
	return name;
}

static bool read_whole(struct cg_jit_map *map, struct cgdiff_error *err)
{
	struct cg_input *input = cg_input_open(map->path, err);
	const bool ok = input && cg_jit_file_read(&map->file, input, &map->ranges, err);
	cg_input_close(input);
	return ok;
}

struct cg_jit_map *cg_jit_map_attach(struct cg_source *source, const char *path, bool live,
				     struct cgdiff_error *err)
{
	struct cg_jit_map *map = cg_allocate(sizeof(*map), err);
	if (!map)
		return NULL;
	map->source = source;
	map->file.growing = live;
	map->path = cg_copy_string(path, strlen(path), err);
	if (!map->path || (!live && !read_whole(map, err))) {
		cg_jit_map_free(map);
		return NULL;
	}
	source->symbols.namer = (struct cg_namer){ map, name_code };
	source->has_digest = false; /* Equal dumps can differ under two maps. */
	return map;
}

bool cg_jit_map_conclude(const struct cg_jit_map *map, struct cgdiff_error *err)
{
	if (!map)
		return true;
	struct cg_facts *facts = &map->source->facts;
	if (cg_failed(&map->problem))
		return cg_facts_warn(facts, err, "may have generated code left unnamed: %s",
				     map->problem.message);
	if (map->named == 0 && !map->file.growing)
		return cg_facts_warn(
			facts, err,
			"has no unnamed code that %s names; is that the map of this run?",
			map->path);
	return map->disputed == 0 ||
	       cg_facts_warn(
		       facts, err,
		       "calls generated code at %s place%s that its map names in several ways, "
		       "so some calls may have the wrong name",
		       cgdiff_cardinal(map->disputed).text, cg_plural(map->disputed));
}

void cg_jit_map_free(struct cg_jit_map *map)
{
	if (!map)
		return;
	cg_ranges_free(&map->ranges);
	free(map->path);
	free(map);
}
