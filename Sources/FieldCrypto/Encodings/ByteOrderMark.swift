extension ArraySlice<UInt8> {
  /// Some editors put one at the start of UTF-8 text.
  package var withoutByteOrderMark: ArraySlice<UInt8> { trimmingPrefix("\u{FEFF}".utf8) }
}
