package scanner

const PieceBytes = pieceBytes
