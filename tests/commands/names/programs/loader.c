// Runs a library's `entry` after mapping it in each way that the arguments name. Before each run it
// writes a line and waits for one. Without arguments it runs its own.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

typedef void Entry(volatile char* pages);
Entry entry;

enum { anonymous = MAP_PRIVATE | MAP_ANONYMOUS, everything = PROT_READ | PROT_WRITE | PROT_EXEC };

struct Text {
  Entry* entry;
  char* start;
  size_t size;
};

static void run(Entry* code) {
  char* pages = mmap(0, 200 << 16, PROT_WRITE, anonymous, -1, 0);
  madvise(pages, 200 << 16, MADV_NOHUGEPAGE);
  char answer = '\n';
  if (write(1, &answer, 1) != 1 || read(0, &answer, 1) < 0) abort();
  code(pages);
  munmap(pages, 200 << 16);
}

static int copy_to_memfd(const char* path) {
  const int memory = memfd_create(strchr(path, '/') != NULL ? path : "same name", 0);
  if (sendfile(memory, open(path, O_RDONLY), NULL, 1 << 30) <= 0) abort();
  return memory;
}

// Maps only its segment of code, as a loader would.
static Entry* map_image(const char* path, long offset, long address) {
  const int file = open(path, O_RDONLY);
  const char* image = mmap(0, 4096, PROT_READ, MAP_PRIVATE, file, offset);
  const ElfW(Phdr)* segment = (const void*)(image + ((const ElfW(Ehdr)*)image)->e_phoff);
  while (segment->p_type != PT_LOAD || (segment->p_flags & PF_X) == 0) ++segment;
  const long lead = segment->p_offset % getpagesize();
  char* code = mmap(0, lead + segment->p_filesz, PROT_READ | PROT_EXEC, MAP_PRIVATE, file,
                    offset + segment->p_offset - lead);
  return (Entry*)(code + lead + address - segment->p_vaddr);
}

static int find_text(struct dl_phdr_info* file, size_t size, void* result) {
  struct Text* text = result;
  for (const ElfW(Phdr)* each = file->dlpi_phdr; each != file->dlpi_phdr + file->dlpi_phnum;
       ++each) {
    const size_t start = file->dlpi_addr + each->p_vaddr;
    if (each->p_type != PT_LOAD || (size_t)text->entry - start >= each->p_memsz) continue;
    text->start = (char*)(start & -getpagesize());
    text->size = ((start + each->p_memsz - 1) | (getpagesize() - 1)) + 1 - (size_t)text->start;
  }
  return 0;
}

static void remap(struct Text text, int file) {
  if (file >= 0 && ftruncate(file, text.size) != 0) abort();
  char* copy = mmap(0, text.size, everything, file >= 0 ? MAP_SHARED : anonymous, file, 0);
  madvise(copy, text.size, MADV_HUGEPAGE);
  memcpy(copy, text.start, text.size);
  __builtin___clear_cache(copy, copy + text.size);
  mremap(copy, text.size, text.size, MREMAP_MAYMOVE | MREMAP_FIXED, text.start);
  mprotect(text.start, text.size, PROT_READ | PROT_EXEC);
}

// Puts back the text from `skipped` bytes on, and so that much lower.
static Entry* overlay(struct Text text, size_t skipped, void* library_to_close) {
  char* copy = memcpy(malloc(text.size), text.start, text.size);
  if (library_to_close != NULL) dlclose(library_to_close);
  mmap(text.start, text.size, PROT_READ | PROT_WRITE, anonymous | MAP_FIXED, -1, 0);
  memcpy(text.start, copy + skipped, text.size - skipped);
  __builtin___clear_cache(text.start, text.start + text.size);
  mprotect(text.start, text.size, PROT_READ | PROT_EXEC);
  return (Entry*)((char*)text.entry - skipped);
}

static Entry* load(const char* way, const char* path) {
  char link[32];
  if (strcmp(way, "memfd") == 0) {
    sprintf(link, "/proc/self/fd/%d", copy_to_memfd(path));
    path = link;
  }
  void* library = strcmp(path, "-") != 0 ? dlopen(path, RTLD_NOW) : NULL;
  struct Text text = {library != NULL ? dlsym(library, "entry") : entry};
  dl_iterate_phdr(find_text, &text);
  if (strcmp(way, "remap") == 0) remap(text, -1);
  if (strcmp(way, "remap-memfd") == 0) remap(text, memfd_create("text", 0));
  if (strcmp(way, "overlay") == 0) return overlay(text, 0, NULL);
  if (strcmp(way, "overwrite") == 0) return overlay(text, 4, NULL);
  if (strcmp(way, "reuse") == 0) return overlay(text, 0, library);
  return text.entry;
}

int main(int count, char** words) {
  if (count == 1) run(entry);
  for (char** step = words + 1; *step != NULL; step += 2) {
    if (strcmp(*step, "fexecve") == 0) {
      fexecve(copy_to_memfd(step[1]), (char*[]){"loader", NULL}, environ);
    } else if (strcmp(*step, "image") == 0) {
      run(map_image(step[1], atol(step[2]), strtol(step[3], NULL, 0)));
      step += 2;
    } else {
      run(load(step[0], step[1]));
    }
  }
  _exit(0);  // A library that was overwritten cannot run its destructors.
}
