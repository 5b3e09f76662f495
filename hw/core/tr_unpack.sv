// Picks a chunk out of a bus beat, and says which parts of the element it is written to.
module tr_unpack #(
  parameter int LogBusBytes = 3,
  parameter int LogElementBytes = 4,
  parameter int OffsetBits = 8,
  localparam int LogChunkBytes = tr_pkg::min(LogBusBytes, LogElementBytes),
  localparam int ChunkWidth = 8 << LogChunkBytes,
  localparam int Parts = 1 << (LogElementBytes - LogChunkBytes)
) (
  input  logic                        write_i, pad_i,
  input  logic [OffsetBits-1:0]       offset_i,
  input  logic [(8<<LogBusBytes)-1:0] beat_i,
  output logic [ChunkWidth-1:0]       chunk_o,
  output logic [Parts-1:0]            write_o
);
  localparam int ChunksPerBeat = 1 << (LogBusBytes - LogChunkBytes);

  logic [31:0] number;  // Of the chunk, counted through memory.
  assign number = 32'(offset_i) >> LogChunkBytes;
  assign chunk_o = pad_i ? '0 : beat_i[(number&(ChunksPerBeat-1))*ChunkWidth+:ChunkWidth];
  assign write_o = !write_i ? '0 : pad_i ? '1 : Parts'(1) << (number & (Parts - 1));
endmodule
