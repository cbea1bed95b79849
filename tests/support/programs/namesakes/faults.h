/* Each unit of work is one page fault, in the function that uses this. */
extern volatile char* next_page;

#define FAULT(count) \
  for (int done = 0; done < (count); ++done) *(next_page = next_page + 65536) = 1
