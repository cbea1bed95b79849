/* A small ELF file with stubs, unwinding rules and dynamic symbols. */
int imported(void);

static int plain(void) { return 1; }
static int (*choose(void))(void) { return plain; }
static int indirect(void) __attribute__((ifunc("choose")));

int exported(void) { return imported() + indirect(); }
