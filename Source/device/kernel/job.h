// What the host tells a kernel. In the dialect, so that both sides lay it out alike.

typedef struct {
  int x;
  int y;
  int nx;
  int ny;
} Tile;

enum {
  max_boxes = 8,
  // A work-group trades twelve values for each column. An odd number of slots avoids bank conflicts.
  trade_slots = 13,
  burn_chains = 8,
  burn_rounds = 4096
};

typedef struct {
  Method method;
  Axis along_x;
  Axis along_y;
  int64 origin;
  int64 pitch;
  int64 field_stride;  // 0 where each field has a buffer of its own
  int first;           // the first tile of this launch
  int count;           // of the tiles whose speeds are reduced, the boxes to move, or the faces to probe
  Tile boxes[max_boxes];
} Job;
