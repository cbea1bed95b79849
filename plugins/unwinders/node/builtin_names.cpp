#include "unwinders/node/builtin_names.hpp"

#include <fmt/format.h>

#include <array>
#include <sstream>

namespace perfhost::node {
namespace {

// Each is an object and then its functions.
constexpr std::array library = {
    "Array from fromAsync isArray of",
    "Array.prototype at concat copyWithin entries every fill filter find findIndex findLast "
    "findLastIndex flat flatMap forEach includes indexOf join keys lastIndexOf map pop push reduce "
    "reduceRight reverse shift slice some sort splice toReversed toSorted toSpliced toString "
    "unshift values with",
    "ArrayBuffer.prototype resize slice transfer",
    "AsyncGenerator.prototype next return throw",
    "Atomics add and compareExchange exchange load notify or store sub wait waitAsync xor",
    "BigInt asIntN asUintN",
    "BigInt.prototype toLocaleString toString",
    "Date now parse UTC",
    "Date.prototype getDate getDay getFullYear getHours getMinutes getMonth getSeconds getTime "
    "toISOString toJSON toLocaleDateString toLocaleString toLocaleTimeString toString toUTCString",
    "Error captureStackTrace",
    "Function.prototype bind toString",
    "Generator.prototype next return throw",
    "Iterator.prototype drop every filter find flatMap forEach map reduce some take toArray",
    "JSON parse stringify",
    "Map groupBy",
    "Map.prototype clear delete entries forEach get has keys set values",
    "Math abs acos acosh asin asinh atan atan2 atanh cbrt ceil clz32 cos cosh exp expm1 floor "
    "fround hypot imul log log10 log1p log2 max min pow random round sign sin sinh sqrt tan tanh "
    "trunc",
    "Number isFinite isInteger isNaN isSafeInteger parseFloat parseInt",
    "Number.prototype toExponential toFixed toLocaleString toPrecision toString",
    "Object assign create defineProperties defineProperty entries freeze fromEntries "
    "getOwnPropertyDescriptor getOwnPropertyDescriptors getOwnPropertyNames getOwnPropertySymbols "
    "getPrototypeOf groupBy hasOwn is isFrozen keys preventExtensions seal setPrototypeOf values",
    "Object.prototype hasOwnProperty isPrototypeOf propertyIsEnumerable toString",
    "Promise all allSettled any race try withResolvers",
    "Promise.prototype catch finally then",
    "Reflect defineProperty deleteProperty get getOwnPropertyDescriptor getPrototypeOf has ownKeys "
    "set setPrototypeOf",
    "RegExp.prototype exec test toString",
    "Set.prototype add clear delete difference entries forEach has intersection union values",
    "String fromCharCode fromCodePoint raw",
    "String.prototype at charAt charCodeAt codePointAt concat endsWith includes indexOf "
    "lastIndexOf localeCompare match matchAll normalize padEnd padStart repeat replace replaceAll "
    "search slice split startsWith substr substring toLowerCase toUpperCase trim trimEnd trimStart",
    "Symbol for",
    "TypedArray from of",
    "TypedArray.prototype at copyWithin every fill filter find findIndex forEach includes indexOf "
    "join lastIndexOf map reduce reduceRight reverse set slice some sort subarray",
    "WeakMap.prototype delete get has set",
    "WeakSet.prototype add delete has"};

constexpr std::array constructors = {"Array",    "ArrayBuffer", "BigInt", "Date",    "Error",
                                     "Function", "Map",         "Number", "Promise", "Proxy",
                                     "RegExp",   "Set",         "String", "Symbol",  "TypedArray",
                                     "WeakMap",  "WeakRef",     "WeakSet"};

constexpr std::array globals = {"decodeURI", "decodeURIComponent", "encodeURI",
                                "encodeURIComponent", "eval"};

std::string key_of(std::string_view name) {
  std::string key;
  for (const char letter : name) {
    if (letter != '.') key += static_cast<char>(letter | 0x20);
  }
  return key;
}

}  // namespace

BuiltinNames::BuiltinNames() {
  for (const char* line : library) {
    std::istringstream words(line);
    std::string object;
    words >> object;
    const auto owner = object.substr(0, object.find('.'));
    for (std::string function; words >> function;) {
      const auto name = fmt::format("{}.{}", object, function);
      by_key_[key_of(name)] = name;
      // Elsewhere such a short name is a helper's, which serves other functions too.
      if (owner == "Array" || owner == "WeakMap") by_key_[key_of(owner + function)] = name;
    }
  }
  for (const std::string name : constructors) by_key_[key_of(name + "Constructor")] = name;
  for (const std::string name : globals) by_key_[key_of("Global" + name)] = name;
}

std::string_view BuiltinNames::find(std::string_view builtin) const {
  for (const std::string_view variant :
       {"", "Fast", "Slow", "Intl", "Smi", "SmiOrObject", "PackedDoubles", "HoleyDoubles"}) {
    if (!builtin.ends_with(variant)) continue;
    const auto found = by_key_.find(key_of(builtin.substr(0, builtin.size() - variant.size())));
    if (found != by_key_.end()) return found->second;
  }
  return {};
}

}  // namespace perfhost::node
