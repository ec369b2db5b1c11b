#include "mbed.h"

#include "chip.h"
#include "wiring.h"

enum { POWER_ADC = BIT(12), POWER_UART2 = BIT(24), POWER_UART3 = BIT(25) };
enum { DATA_WAITING = BIT(0), FIFO_EMPTY = BIT(5), FIFO_SIZE = 16 };
enum { ADC_12_MHZ = 1 << 8, ADC_ON = BIT(21), ADC_START = BIT(24) };
#define ADC_DONE BIT(31)

static const uint32_t uarts[PORT_COUNT] = {[PORT_RADIO] = UART2, [PORT_BASE] = UART3};
static const uint8_t sensor_channels[SENSOR_COUNT] = SENSOR_CHANNELS;

static void start_uart(uint32_t uart, uint32_t baud, unsigned transmit_pin, unsigned function)
{
    uint32_t divisor = (PCLK_HZ + 8 * baud) / (16 * baud);
    UART_LCR(uart) = 0x83;
    UART_DLL(uart) = divisor & 0xFF;
    UART_DLM(uart) = divisor >> 8;
    UART_FDR(uart) = 0x10;
    UART_LCR(uart) = 0x03;
    UART_FCR(uart) = 0x07;
    pin_select(transmit_pin, function, PULL_UP);
    pin_select(transmit_pin + 1, function, PULL_UP);
}

static void serve_uarts(struct board *board)
{
    for (int port = 0; port < PORT_COUNT; port++) {
        uint32_t uart = uarts[port];
        while (UART_LSR(uart) & DATA_WAITING) {
            uint8_t byte = (uint8_t)UART_DATA(uart);
            ring_push(&board->received[port], &byte, 1);
        }
        if (!(UART_LSR(uart) & FIFO_EMPTY))
            continue;
        for (int sent = 0, byte; sent < FIFO_SIZE && (byte = ring_pop(&board->to_send[port])) >= 0;
             sent++)
            UART_DATA(uart) = (uint32_t)byte;
    }
}

void mbed_wait(struct board *board, uint32_t microseconds)
{
    uint32_t start = chip_micros();
    do
        serve_uarts(board);
    while (chip_micros() - start < microseconds);
}

void mbed_halt_base(void) { pin_drive(PIN_BASE_RESET, false); }

void mbed_start(struct board *board)
{
    pin_drive(PIN_LAMP, false);
    pin_release(PIN_RADIO_RESET); /* never driven high: the XBee pulls it low itself at times */
    chip_start_clocks();
    PCONP |= POWER_ADC | POWER_UART2 | POWER_UART3;
    start_uart(UART2, RADIO_BAUD, PIN(0, 10), 1); /* p28 and p27 */
    start_uart(UART3, BASE_BAUD, PIN(0, 0), 2);   /* p9 and p10 */
    for (unsigned sensor = 0; sensor < SENSOR_COUNT; sensor++) {
        unsigned channel = sensor_channels[sensor];
        if (channel < 4)
            pin_select(PIN(0, 23 + channel), 1, PULL_NONE);
        else
            pin_select(PIN(1, 26 + channel), 3, PULL_NONE);
    }
    ADC_CR = ADC_ON | ADC_12_MHZ;

    mbed_wait(board, 10000);
    pin_release(PIN_BASE_RESET); /* the 3pi pulls it up to its own 5 V */
    mbed_wait(board, 100000);
}

uint32_t board_millis(struct board *board)
{
    uint32_t whole = (chip_micros() - board->counted_micros) / 1000;
    board->counted_micros += 1000 * whole;
    return board->millis += whole;
}

int board_read(struct board *board, enum serial_port port)
{
    serve_uarts(board);
    return ring_pop(&board->received[port]);
}

void board_write(struct board *board, enum serial_port port, const uint8_t *bytes, size_t size)
{
    ring_push(&board->to_send[port], bytes, size);
    serve_uarts(board);
}

static uint16_t convert(unsigned channel)
{
    uint32_t result;
    ADC_CR = ADC_ON | ADC_12_MHZ | BIT(channel) | ADC_START;
    do
        result = ADC_GDR;
    while (!(result & ADC_DONE));
    ADC_CR = ADC_ON | ADC_12_MHZ | BIT(channel);
    return result >> 4 & 0xFFF;
}

/* The median of three conversions, which rejects a single wild one. */
uint16_t board_light(struct board *board, unsigned sensor)
{
    (void)board;
    unsigned channel = sensor_channels[sensor];
    uint16_t a = convert(channel), b = convert(channel), c = convert(channel);
    uint16_t low = a < b ? a : b, high = a < b ? b : a;
    return c < low ? low : c > high ? high : c;
}

void board_set_lamp(struct board *board, bool lit)
{
    (void)board;
    pin_drive(PIN_LAMP, lit);
}
