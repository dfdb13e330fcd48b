/* The classes that hold a text and its length. */
#ifndef CG_STRINGS_H
#define CG_STRINGS_H

#include "binary/values/shape.h"

/* If the class is std::string_view, or Rust's &str or String, this makes a text of the shape's last
 * scalars, which are its members. */
bool cg_join_string(Dwarf_Die *class, enum cg_language language, struct cg_shape *shape,
		    size_t first);
/* If the class is a std::string of a known layout, this fills in the shape. */
bool cg_describe_std_string(Dwarf_Die *class, struct cg_shape *shape);

#endif
