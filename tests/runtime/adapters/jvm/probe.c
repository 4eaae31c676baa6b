/* The native methods of Frames.java and Arguments.java. */
#include "../probe_stop.h"

#include <jni.h>

JNIEXPORT void JNICALL Java_Frames_halt(JNIEnv *env, jclass class)
{
    probe_stop();
}

JNIEXPORT void JNICALL Java_Frames_callBack(JNIEnv *env, jclass class)
{
    (*env)->CallStaticVoidMethod(env, class, (*env)->GetStaticMethodID(env, class, "inner", "()V"));
    (*env)->ExceptionCheck(env);
}

#define PARAMETERS                                                                                 \
    jint a, jdouble b, jlong c, jfloat d, jobject e, jdouble f, jdouble g, jbyte h, jdouble i,     \
        jdouble j, jobjectArray k, jdouble l, jdouble m, jlong n, jdouble o

/* Both kinds of argument overflow their registers, on the way in and on the way back to Java. */
JNIEXPORT jdouble JNICALL Java_Arguments_relay(JNIEnv *env, jclass class, PARAMETERS)
{
    jmethodID weigh =
        (*env)->GetStaticMethodID(env, class, "weigh", "(IDJFLjava/lang/String;DDBDD[[DDDJD)D");
    jdouble result = (*env)->CallStaticDoubleMethod(env, class, weigh, a, b, c, d, e, f, g, h, i, j,
                                                    k, l, m, n, o);
    return (*env)->ExceptionCheck(env) ? 0 : result;
}

JNIEXPORT void JNICALL Java_Arguments_fail(JNIEnv *env, jclass class)
{
    (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/IllegalStateException"), "thrown");
}

/* JNI allows no other call in a critical region, and a collection there would never start. */
JNIEXPORT void JNICALL Java_Arguments_copyFirst(JNIEnv *env, jclass class, jintArray from,
                                                jintArray to)
{
    jint *source = (*env)->GetPrimitiveArrayCritical(env, from, NULL);
    jint *target = (*env)->GetPrimitiveArrayCritical(env, to, NULL);
    jint first = source[0];
    (*env)->ReleasePrimitiveArrayCritical(env, from, source, JNI_ABORT);
    target[0] = first;
    (*env)->ReleasePrimitiveArrayCritical(env, to, target, 0);
}
