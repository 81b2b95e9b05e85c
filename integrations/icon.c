/* A prompt on a rounded square, in the one .icns format that needs no PNG: it32, with its mask. */
#include <arpa/inet.h>

#include "base/text.h"
#include "integrations/starter.h"

enum {
    SIDE = 128, /* also the most bytes that one literal run holds */
    SAMPLES = 4,
    HEADER_BYTES = 8,
    MASK_BYTES = HEADER_BYTES + SIDE * SIDE,
    COLOUR_BYTES = HEADER_BYTES + 4 + 3 * SIDE * (1 + SIDE)
};

static const uint8_t colours[][3] = {{31, 111, 235}, {26, 127, 55},  {130, 80, 223}, {188, 76, 0},
                                     {191, 57, 137}, {27, 124, 131}, {87, 96, 106}};

typedef bool Shape(double x, double y);

static double beyond(double value, double low, double high)
{
    return MAX(0, MAX(low - value, value - high));
}

static bool in_square(double x, double y)
{
    const double across = beyond(x, 36, 92);
    const double down = beyond(y, 36, 92);
    return across * across + down * down < 24 * 24;
}

static bool in_prompt(double x, double y)
{
    const double from_middle = beyond(y, 64, 64);
    const bool in_arrow = from_middle < 22 && beyond(x + from_middle, 54, 66) == 0;
    return in_arrow || (beyond(x, 68, 96) == 0 && beyond(y, 78, 86) == 0);
}

/* How much of a pixel the shape covers, from 0 to 255. */
static int coverage(Shape *shape, int column, int row)
{
    int inside = 0;
    for (int across = 0; across < SAMPLES; across++)
        for (int down = 0; down < SAMPLES; down++)
            inside += shape(column + (across + 0.5) / (double)SAMPLES,
                            row + (down + 0.5) / (double)SAMPLES);
    return inside * UINT8_MAX / (SAMPLES * SAMPLES);
}

static void add_byte(Buffer *icon, int value)
{
    buffer_append(icon, &(uint8_t){(uint8_t)value}, 1);
}

static void add_header(Buffer *icon, const char *type, uint32_t length)
{
    buffer_add(icon, type);
    buffer_append(icon, &(uint32_t){htonl(length)}, sizeof length);
}

Buffer bundle_icon(const Starter *starter)
{
    const uint8_t *colour = colours[text_hash(starter->short_name) % COUNT(colours)];
    Buffer icon = {0};
    add_header(&icon, "icns", HEADER_BYTES + COLOUR_BYTES + MASK_BYTES);
    add_header(&icon, "it32", COLOUR_BYTES);
    buffer_append(&icon, &(uint32_t){0}, sizeof(uint32_t));
    for (int line = 0; line < 3 * SIDE; line++) {
        const int ground = colour[line / SIDE];
        add_byte(&icon, SIDE - 1);
        for (int column = 0; column < SIDE; column++)
            add_byte(&icon, ground + (UINT8_MAX - ground) *
                                         coverage(in_prompt, column, line % SIDE) / UINT8_MAX);
    }
    add_header(&icon, "t8mk", MASK_BYTES);
    for (int pixel = 0; pixel < SIDE * SIDE; pixel++)
        add_byte(&icon, coverage(in_square, pixel % SIDE, pixel / SIDE));
    return icon;
}
