/* The only ways by which users' text reaches JSON, XML, URLs, logs, terminals and metrics. */
#pragma once

#include "base/buffer.h"

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD" /* U+FFFD */

/* A JSON string, quotes included. Bytes that aren't UTF-8 become U+FFFD. */
void escape_json(struct buffer *out, struct text text);

/* False if that would only add the quotes. */
bool needs_json_escapes(struct text text);

/* The text with U+FFFD for each byte that isn't UTF-8. Returns how many bytes precede the first. */
size_t escape_utf8(struct buffer *out, struct text text);

/* One reference token of a JSON Pointer (RFC 6901), inside a JSON string. */
void escape_json_pointer(struct buffer *out, struct text token);

/* A path segment or query value. */
void escape_url(struct buffer *out, struct text text);

/* One printable line: control characters and bytes that aren't UTF-8 become \xNN. */
void escape_line(struct buffer *out, struct text text);

/* The same line as XML's text, or as an attribute's value in either kind of quotes. */
void escape_xml(struct buffer *out, struct text text);

/* A Prometheus label value, quotes included. */
void escape_metric_label(struct buffer *out, struct text text);

void base64_encode(struct buffer *out, struct text bytes);

/* Ignores line breaks. False if the text isn't base64. */
bool base64_decode(struct buffer *out, struct text encoded);
