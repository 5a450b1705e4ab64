import FieldCrypto

/// Puts together the plaintext of a snapshot or an export, as `RecordReader` takes it apart.
package final class RecordWriter {
  private let stream: SealingStream
  private var buffer: [UInt8] = []

  package init(_ stream: SealingStream) {
    self.stream = stream
  }

  package func append(mark: UInt8) { buffer.append(mark) }

  /// In four bytes, the highest first.
  func append(number: Int) {
    for shift in stride(from: 24, through: 0, by: -8) { buffer.append(UInt8(truncatingIfNeeded: number >> shift)) }
  }

  /// No engine holds a value of 4 GB.
  package func append(sized bytes: ArraySlice<UInt8>) {
    append(number: bytes.count)
    buffer.append(contentsOf: bytes)
  }

  package func append(_ value: Value?) {
    buffer.append(value?.type.rawValue ?? 0)
    if let value { append(sized: value.bytes) }
  }

  package func flush() throws {
    try stream.write(buffer[...])
    buffer.removeAll(keepingCapacity: true)
  }

  package func finish() throws {
    try flush()
    try stream.finish()
  }
}
