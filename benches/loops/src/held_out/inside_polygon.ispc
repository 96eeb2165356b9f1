struct Corner { float x, y; };

export void inside_polygon(uniform int begin, uniform int end, uniform uint8 are_inside[],
                           const uniform Corner points[], uniform int points_len,
                           const uniform Corner polygon[], uniform int polygon_len) {
    foreach (i = begin ... end) {
        Corner point = points[i];
        uniform Corner previous = polygon[polygon_len - 1];
        bool is_inside = false;
        for (uniform int k = 0; k < polygon_len; k++) {
            uniform Corner corner = polygon[k];
            if ((corner.y > point.y) != (previous.y > point.y)) {
                float share = (point.y - corner.y) / (previous.y - corner.y);
                if (point.x < corner.x + share * (previous.x - corner.x)) is_inside = !is_inside;
            }
            previous = corner;
        }
        are_inside[i] = is_inside ? 1 : 0;
    }
}
