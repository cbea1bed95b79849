/* Uses each service of the host and of the engine. */
#include <inttypes.h>
#include <perfhost/analysis.h>
#include <perfhost/command.h>
#include <perfhost/format.h>

#include "aged.h"

static perfhost_status describe(void* list, void (*add)(void*, const perfhost_option*)) {
  add(list, AGED(perfhost_option, long_name, .value_kind = PERFHOST_VALUE_REQUIRED,
                 .short_name = 'c', .long_name = "comms"));
  return success;
}

static perfhost_status load(const perfhost_host* host, const char* interface_id, const char* name,
                            const void** table) {
  perfhost_provider* provider = AGED(perfhost_provider, table, 0);
  TRY(host->load(host->self, interface_id, name, provider));
  expect_filled(provider, sizeof(*provider));
  *table = provider->table;
  return success;
}

static perfhost_status print_setting(void* visitor, const perfhost_setting* setting) {
  (void)visitor;
  if (strcmp(setting->name, "frozen.colour") == 0) printf("setting %s\n", setting->value);
  return success;
}

static perfhost_status print_sample(const perfhost_profile* profile,
                                    const perfhost_samples* samples, uint32_t row) {
  FETCH(event, name, profile, samples->event[row]);
  FETCH(thread, name, profile, samples->thread[row]);
  FETCH(frame, location, profile, samples->stack[row]);
  FETCH(location, symbol, profile, frame->location);
  FETCH(source_line, line, profile, frame->location);
  FETCH(symbol, name, profile, location->symbol);
  FETCH(file, path, profile, location->file);
  FETCH(cpu, socket, profile, 0);
  printf("sample %.*s %.*s %d %.*s %.*s:%u %d\n", LENGTH_AND_DATA(event->name),
         LENGTH_AND_DATA(thread->name), thread->tid, LENGTH_AND_DATA(symbol->name),
         LENGTH_AND_DATA(file->path), source_line->line, cpu->socket);
  return success;
}

static perfhost_status print_samples(const perfhost_analysis* analysis,
                                     perfhost_recording* recording) {
  for (;;) {
    perfhost_samples* samples = AGED(perfhost_samples, stack, 0);
    TRY(analysis->read(recording, samples));
    expect_filled(samples, sizeof(*samples));
    if (samples->count == 0) return success;
    for (uint32_t row = 0; row < samples->count; ++row) {
      TRY(print_sample(analysis->profile(recording), samples, row));
    }
  }
}

static perfhost_status write_out(void* self, const char* data, size_t length) {
  return (perfhost_status){fwrite(data, 1, length, self) != length, "cannot write"};
}

/* Hands two of the columns on to a bundled format, in a table of its own. */
static perfhost_status print_table(void* visitor, const perfhost_table* grouped) {
  const perfhost_host* host = visitor;
  const perfhost_column* samples = grouped->columns[1];
  const perfhost_column* key = grouped->columns[grouped->column_count - 1];
  const perfhost_column* columns[] = {
      AGED(perfhost_column, integers, .type = samples->type, .name = samples->name,
           .integers = samples->integers),
      AGED(perfhost_column, texts, .name = key->name, .texts = key->texts)};

  const void* table = NULL;
  TRY(load(host, PERFHOST_FORMAT_1, "csv", &table));
  const perfhost_format* format = table;
  void* state = NULL;
  TRY(format->create(AGED(perfhost_output, host, .self = stdout, .write = write_out, .host = host),
                     &state));
  TRY(format->write_table(state, AGED(perfhost_table, columns, .row_count = grouped->row_count,
                                      .column_count = 2, .columns = columns)));
  if (format->finish != NULL) TRY(format->finish(state));
  format->destroy(state);
  return success;
}

static perfhost_status run(const perfhost_host* host, const perfhost_invocation* invocation) {
  TRY(host->override_setting(host->self, AGED(perfhost_setting, origin, .name = "frozen.colour",
                                              .value = "blue", .origin = "the plugin")));
  TRY(host->list_settings(host->self, NULL, print_setting));

  const void* table = NULL;
  TRY(load(host, PERFHOST_ANALYSIS_1, PERFHOST_ANALYSIS_NAME, &table));
  const perfhost_analysis* analysis = table;
  const char* comms = invocation->option_count != 0 ? invocation->options[0]->value : NULL;
  const perfhost_open_request* request =
      AGED(perfhost_open_request, filter, .path = invocation->arguments[0],
           .filter = AGED(perfhost_filter, comms, .comms = comms));

  perfhost_recording* recording = NULL;
  TRY(analysis->open(host, request, &recording));
  TRY(print_samples(analysis, recording));
  analysis->close(recording);

  TRY(analysis->open(host, request, &recording));
  TRY(analysis->group(recording, AGED(perfhost_group_request, keys, .keys = "symbol"), (void*)host,
                      print_table));
  analysis->close(recording);
  return success;
}

AGED_TABLE(perfhost_command, command, run, .arguments = "FILE", .describe = describe, .run = run)

#define PROVIDERS(PROVIDE) PROVIDE(PERFHOST_COMMAND_1, "frozen", "A command of 1.0", &command)
PERFHOST_C_PLUGIN(PROVIDERS)
