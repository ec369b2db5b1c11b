/* All that the portable core asks of a board. Only the I2C calls may block. */
#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SENSOR_COUNT = 4 }; /* front, left, back, right */

enum serial_port { PORT_RADIO, PORT_BASE, PORT_COUNT };

struct board;

uint32_t board_millis(struct board *board);

/* The next received byte, or -1 if none is waiting. */
int board_read(struct board *board, enum serial_port port);

/* Queues all of the bytes, or none if they do not fit. */
void board_write(struct board *board, enum serial_port port, const uint8_t *bytes, size_t size);

/* One 12-bit conversion. */
uint16_t board_light(struct board *board, unsigned sensor);

void board_set_lamp(struct board *board, bool lit);

/* Register access on the I2C bus; false if the device did not acknowledge, or took over 8 ms. */
bool board_i2c_read(struct board *board, uint8_t device, uint8_t reg, uint8_t *bytes, size_t size);
bool board_i2c_write(struct board *board, uint8_t device, uint8_t reg, uint8_t value);

#endif
