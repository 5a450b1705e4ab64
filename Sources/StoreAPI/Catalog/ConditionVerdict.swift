/// What a store makes of a policy's `when`.
package enum ConditionVerdict: Sendable {
  case valid
  case invalid(reason: String)
  case reads(table: TableName, column: String)
}
