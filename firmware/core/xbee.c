#include "xbee.h"

enum { START = 0x7E, ESCAPE = 0x7D, XON = 0x11, XOFF = 0x13, ESCAPE_MASK = 0x20 };
enum { TRANSMIT = 0x10, RECEIVE = 0x90, NO_RETRIES = 0x01, BROADCAST = 0x02 };
enum { LENGTH_END = 3, RECEIVE_SOURCE = 9, RECEIVE_OPTIONS = 11, RECEIVE_PAYLOAD = 12 };

bool xbee_parse(struct xbee_parser *parser, uint8_t byte)
{
    if (byte == START) { /* never occurs inside a frame, so it always resynchronises */
        parser->count = 1;
        parser->size = parser->sum = 0;
        parser->escaped = false;
        return false;
    }
    if (parser->count == 0)
        return false;
    if (parser->escaped) {
        byte ^= ESCAPE_MASK;
        parser->escaped = false;
    } else if (byte == ESCAPE) {
        parser->escaped = true;
        return false;
    }

    if (parser->count < LENGTH_END) {
        parser->size = (uint16_t)(parser->size << 8 | byte);
        if (++parser->count == LENGTH_END && (parser->size == 0 || parser->size > XBEE_MAX_DATA))
            parser->count = 0;
        return false;
    }
    parser->sum += byte;
    if (parser->count - LENGTH_END < parser->size) {
        parser->data[parser->count++ - LENGTH_END] = byte;
        return false;
    }
    parser->count = 0;
    return parser->sum == 0xFF;
}

const uint8_t *xbee_coordinator_payload(const struct xbee_parser *parser, size_t *size)
{
    const uint8_t *data = parser->data;
    if (parser->size < RECEIVE_PAYLOAD || data[0] != RECEIVE)
        return NULL;
    if (data[RECEIVE_SOURCE] || data[RECEIVE_SOURCE + 1] || (data[RECEIVE_OPTIONS] & BROADCAST))
        return NULL;
    *size = (size_t)parser->size - RECEIVE_PAYLOAD;
    return data + RECEIVE_PAYLOAD;
}

static uint8_t *put_escaped(uint8_t *out, uint8_t byte)
{
    if (byte == START || byte == ESCAPE || byte == XON || byte == XOFF) {
        *out++ = ESCAPE;
        byte ^= ESCAPE_MASK;
    }
    *out++ = byte;
    return out;
}

void xbee_send_to_coordinator(struct board *board, const uint8_t *payload, size_t size)
{
    /* Frame id 0 asks for no status, and the 64-bit address 0 needs the 16-bit 0xFFFE. */
    static const uint8_t header[14] = {[0] = TRANSMIT, [10] = 0xFF, [11] = 0xFE, [13] = NO_RETRIES};
    uint8_t frame[1 + 2 * (2 + XBEE_MAX_DATA + 1)], *out = frame, sum = 0;

    *out++ = START;
    *out++ = 0;
    out = put_escaped(out, (uint8_t)(sizeof header + size));
    for (size_t i = 0; i < sizeof header + size; i++) {
        uint8_t byte = i < sizeof header ? header[i] : payload[i - sizeof header];
        sum += byte;
        out = put_escaped(out, byte);
    }
    out = put_escaped(out, 0xFF - sum);
    board_write(board, PORT_RADIO, frame, (size_t)(out - frame));
}
