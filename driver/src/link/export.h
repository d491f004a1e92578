/* C may mark its symbols as SML's declarations do. The linker needs no such help. */
#ifndef PUBLIC
#define PUBLIC
#define PRIVATE
#define EXTERNAL
#endif
