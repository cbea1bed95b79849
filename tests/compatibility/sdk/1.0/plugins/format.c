/* Writes a line for each cell of a table, and for each sample. */
#include <inttypes.h>
#include <perfhost/format.h>

#include "aged.h"

static perfhost_status create(const perfhost_output* output, void** state) {
  *state = (void*)output;
  return success;
}

static void destroy(void* state) { (void)state; }

static perfhost_status write_line(const perfhost_output* output, const char* line) {
  return output->write(output->self, line, strlen(line));
}

static perfhost_status write_table(void* state, const perfhost_table* table) {
  char line[200];
  for (uint32_t index = 0; index < table->column_count; ++index) {
    const perfhost_column* column = table->columns[index];
    for (uint32_t row = 0; row < table->row_count; ++row) {
      if (column->type == PERFHOST_COLUMN_PERCENT) {
        snprintf(line, sizeof(line), "%.*s %.0f%%\n", LENGTH_AND_DATA(column->name),
                 column->reals[row]);
      } else if (column->type == PERFHOST_COLUMN_TEXT) {
        snprintf(line, sizeof(line), "%.*s %.*s\n", LENGTH_AND_DATA(column->name),
                 LENGTH_AND_DATA(column->texts[row]));
      } else {
        snprintf(line, sizeof(line), "%.*s %" PRIu64 "\n", LENGTH_AND_DATA(column->name),
                 column->integers[row]);
      }
      TRY(write_line(state, line));
    }
  }
  return success;
}

static perfhost_status begin_recording(void* state, const perfhost_profile* profile) {
  return write_line(state, profile->event_count(profile->self) == 1 ? "one event\n" : "events\n");
}

static perfhost_status write_samples(void* state, const perfhost_samples* samples) {
  char line[200];
  for (uint32_t row = 0; row < samples->count; ++row) {
    snprintf(line, sizeof(line), "%" PRIu64 " %" PRIu64 " %" PRIx64 "\n", samples->time[row],
             samples->period[row], samples->ip[row]);
    TRY(write_line(state, line));
  }
  return success;
}

AGED_TABLE(perfhost_format, format, write_samples, .create = create, .destroy = destroy,
           .write_table = write_table, .begin_recording = begin_recording,
           .write_samples = write_samples)

#define PROVIDERS(PROVIDE) \
  PROVIDE(PERFHOST_FORMAT_1 " .frozen", "frozen", "A format of 1.0", &format)
PERFHOST_C_PLUGIN(PROVIDERS)
