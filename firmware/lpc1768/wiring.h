/* How the robot is wired. None of it has been checked on a physical m3pi: edit it to match yours. */
#ifndef WIRING_H
#define WIRING_H

#define PIN(port, bit) (32u * (port) + (bit))

#define PIN_BASE_RESET PIN(2, 3)  /* p23, active low, open drain */
#define PIN_RADIO_RESET PIN(2, 0) /* p26, active low, open drain */
#define PIN_LAMP PIN(2, 4)        /* p22, to the transistor that switches the four LEDs */
#define PIN_SDA PIN(0, 5)         /* p29 */
#define PIN_SCL PIN(0, 4)         /* p30 */
#define PIN_IN_TOUCH PIN(1, 18)   /* the mbed's LED1 */

/* ADC channels of the front, left, back and right sensors: channel 0 is p15, and 5 is p20. */
#define SENSOR_CHANNELS {0, 1, 2, 3}

#define RADIO_BAUD 115200u
#define BASE_BAUD 115200u

#endif
