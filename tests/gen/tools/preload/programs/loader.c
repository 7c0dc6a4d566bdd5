/* Runs the main() of a shared library that it loads as Python would: outside the global scope.
 *
 *     loader LIBRARY ARGUMENT... */
#include <dlfcn.h>
#include <string.h>

int main(int argc, char **argv)
{
    void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    void *symbol = library ? dlsym(library, "main") : NULL;
    int (*its_main)(int, char **);
    memcpy(&its_main, &symbol, sizeof its_main);
    return its_main ? its_main(argc - 1, argv + 1) : 2;
}
