/* The native methods of Bridge.java. */
#include <jni.h>

__attribute__((noinline)) static long spin(int count) {
  volatile long total = 0;
  for (int i = 0; i < count; i++) total = total * 3 + i;
  return total;
}

JNIEXPORT jlong JNICALL Java_Bridge_inner(JNIEnv* env, jclass bridge, jint count) {
  (void)env;
  (void)bridge;
  return spin(count) + 1;
}

JNIEXPORT jlong JNICALL Java_Bridge_outer(JNIEnv* env, jclass bridge, jint count) {
  jmethodID callback = (*env)->GetStaticMethodID(env, bridge, "callback", "(I)J");
  return (*env)->CallStaticLongMethod(env, bridge, callback, count) + 1;
}
