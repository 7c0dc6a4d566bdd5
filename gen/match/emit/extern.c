#include "gen/match/emit/extern.h"

static const char *parameter_type(Arena *arena, const OpTable *table, Sort sort)
{
    if (sort == SORT_TENSOR)
        return arena_format(arena, "const %s *", table->host_type);
    return sort == SORT_FLOAT ? "float " : "int64_t ";
}

const char *extern_prototype(Arena *arena, const OpTable *table, const Extern *function)
{
    const char *parameters = "void *host";
    for (size_t i = 0; i < function->parameters.count; i++)
        parameters = arena_format(arena, "%s, %sargument%zu", parameters,
                                  parameter_type(arena, table, function->parameters.at[i]), i);
    return arena_format(arena, "%s %s(%s)", function->result == SORT_BOOL ? "bool" : "int64_t",
                        function->c_name, parameters);
}

void open_extern(Writer *writer, const char *attributes, const OpTable *table,
                 const Extern *function)
{
    write_gap(writer);
    write_line(writer, "%s%s", attributes, extern_prototype(writer->arena, table, function));
    write_open(writer, "{");
    for (size_t i = 0; i < function->parameters.count; i++)
        write_line(writer, "(void)argument%zu;", i);
}
