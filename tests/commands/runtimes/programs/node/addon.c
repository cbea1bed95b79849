/* Exports relay(callback), which works a little and then calls back. It declares what it needs of
 * N-API, whose headers come apart from some builds of Node. */
#include <stddef.h>

typedef void* Handle;
int napi_get_cb_info(Handle env, Handle info, size_t* count, Handle* arguments, Handle* self,
                     void** data);
int napi_call_function(Handle env, Handle self, Handle function, size_t count,
                       const Handle* arguments, Handle* result);
int napi_create_function(Handle env, const char* name, size_t length,
                         Handle (*function)(Handle, Handle), void* data, Handle* result);
Handle napi_register_module_v1(Handle env, Handle exports);

__attribute__((noinline)) static void native_work(void) {
  for (volatile int round = 0; round < 50000; ++round) continue;
}

static Handle relay(Handle env, Handle info) {
  size_t count = 1;
  Handle callback = NULL;
  Handle self = NULL;
  Handle result = NULL;
  napi_get_cb_info(env, info, &count, &callback, &self, NULL);
  native_work();
  napi_call_function(env, self, callback, 0, NULL, &result);
  return result;
}

Handle napi_register_module_v1(Handle env, Handle exports) {
  napi_create_function(env, "relay", 5, relay, NULL, &exports);
  return exports;
}
