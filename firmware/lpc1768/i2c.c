/* I2C in software, since the pins of both I2C controllers serve as UARTs on the m3pi. */
#include "chip.h"
#include "mbed.h"
#include "wiring.h"

enum { HALF_BIT_US = 5, RECOVERY_PULSES = 9 };
enum { MAX_TRANSFER_US = 8000 }; /* four in a row must not trip the watchdog */

struct bus {
    struct board *board;
    uint32_t started;
    bool sound; /* once false, the rest of the transfer is skipped */
};

static void set_line(struct bus *bus, unsigned pin, bool high)
{
    if (high)
        pin_release(pin);
    else
        pin_drive(pin, false);
    mbed_wait(bus->board, HALF_BIT_US);
}

/* The BNO055 holds the clock low after a byte, for 500 us or more. */
static void raise_clock(struct bus *bus)
{
    pin_release(PIN_SCL);
    while (bus->sound && !pin_is_high(PIN_SCL)) {
        mbed_wait(bus->board, 1);
        bus->sound = chip_micros() - bus->started < MAX_TRANSFER_US;
    }
    mbed_wait(bus->board, HALF_BIT_US);
}

static bool exchange_bit(struct bus *bus, bool bit)
{
    set_line(bus, PIN_SDA, bit);
    raise_clock(bus);
    bit = pin_is_high(PIN_SDA);
    pin_drive(PIN_SCL, false);
    return bit;
}

static void start(struct bus *bus)
{
    set_line(bus, PIN_SDA, true);
    raise_clock(bus);
    /* A device that was cut off in mid-byte holds the data line until it is clocked free. */
    for (int pulse = 0; pulse < RECOVERY_PULSES && !pin_is_high(PIN_SDA); pulse++) {
        set_line(bus, PIN_SCL, false);
        raise_clock(bus);
    }
    bus->sound = bus->sound && pin_is_high(PIN_SDA);
    set_line(bus, PIN_SDA, false);
    pin_drive(PIN_SCL, false);
}

static bool stop(struct bus *bus)
{
    set_line(bus, PIN_SDA, false);
    raise_clock(bus);
    set_line(bus, PIN_SDA, true);
    return bus->sound;
}

static void send(struct bus *bus, unsigned byte)
{
    for (int bit = 7; bit >= 0 && bus->sound; bit--)
        exchange_bit(bus, byte >> bit & 1);
    if (bus->sound && exchange_bit(bus, true))
        bus->sound = false;
}

static uint8_t fetch(struct bus *bus, bool last)
{
    unsigned byte = 0;
    for (int bit = 0; bit < 8; bit++)
        byte = byte << 1 | exchange_bit(bus, true);
    exchange_bit(bus, last);
    return (uint8_t)byte;
}

static struct bus select_register(struct board *board, uint8_t device, uint8_t reg)
{
    struct bus bus = {.board = board, .started = chip_micros(), .sound = true};
    start(&bus);
    send(&bus, device * 2u);
    send(&bus, reg);
    return bus;
}

bool board_i2c_read(struct board *board, uint8_t device, uint8_t reg, uint8_t *bytes, size_t size)
{
    struct bus bus = select_register(board, device, reg);
    if (bus.sound)
        start(&bus);
    send(&bus, device * 2u + 1);
    for (size_t i = 0; i < size && bus.sound; i++)
        bytes[i] = fetch(&bus, i + 1 == size);
    return stop(&bus);
}

bool board_i2c_write(struct board *board, uint8_t device, uint8_t reg, uint8_t value)
{
    struct bus bus = select_register(board, device, reg);
    send(&bus, value);
    return stop(&bus);
}
