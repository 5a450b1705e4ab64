import FieldCrypto
import StoreAPI

/// Streams rows into a snapshot. No plaintext reaches the sink.
package final class SnapshotWriter {
  private let records: RecordWriter

  package init(_ record: SnapshotRecord, key: EncryptionKey, sink: @escaping ([UInt8]) throws -> Void) throws {
    let header = SnapshotFormat.header(of: record)
    try sink(header)
    records = RecordWriter(try SealingStream(key: key, associatedData: header, sink: sink))
  }

  func begin(_ section: SnapshotFormat.Section) throws {
    records.append(mark: SnapshotFormat.tableMark)
    records.append(sized: ArraySlice(try JSONEncoder().encode(section)))
  }

  /// A row's last `marks` cells are only marked.
  func append(_ batch: RowBatch, marks: Int) throws {
    let whole = batch.width - marks
    for row in 0..<batch.count {
      records.append(mark: SnapshotFormat.rowMark)
      for column in 0..<whole { records.append(batch[row, column]) }
      for column in whole..<batch.width {
        if let value = batch[row, column] { CellMark(of: value).append(to: records) } else { records.append(nil) }
      }
    }
    try records.flush()
  }

  package func finish() throws { try records.finish() }
}
