/* The bug of cases/kept-bytes, in an add-on that uses V8 directly. */
#include <node.h>
#include <node_buffer.h>

static const char *table;

static void load(const v8::FunctionCallbackInfo<v8::Value> &info)
{
    table = node::Buffer::Data(info[0]);
#ifdef FIXED
    static v8::Persistent<v8::Value> reference(info.GetIsolate(), info[0]);
#endif
}

static void lookup(const v8::FunctionCallbackInfo<v8::Value> &info)
{
    v8::Local<v8::String> text = v8::String::NewFromUtf8(info.GetIsolate(), "7").ToLocalChecked();
    if (table[100] == 7)
        info.GetReturnValue().Set(text);
}

#ifdef LOOKED_UP
extern "C" NODE_MODULE_EXPORT void NODE_MODULE_INITIALIZER(v8::Local<v8::Object> exports)
#else
static void initialize(v8::Local<v8::Object> exports)
#endif
{
    NODE_SET_METHOD(exports, "load", load);
    NODE_SET_METHOD(exports, "lookup", lookup);
}

#ifndef LOOKED_UP
NODE_MODULE(direct, initialize)
#endif
