/* Draws the contact sheet of the product that --file selects. */
#pragma once
#include "view/render_context.h"

void draw_contact_sheet(render_context *context);
