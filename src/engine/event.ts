import { InputError } from '../core/errors.js';
import { foldCase } from '../core/match-key.js';
import type { ColumnType } from '../core/schema.js';
import type { ReadValue } from '../features/encode.js';
import type { Payment } from '../features/history/live.js';
import { keyColumnsOf } from '../features/history/plan.js';
import { columnsNeeded } from '../model/columns.js';
import { givenColumns } from '../model/computed.js';
import { type FieldReader, fieldReader } from '../model/field-reader.js';
import { fieldOf, requireTransaction, type Transaction } from '../model/fields.js';
import type { Setup } from '../model/model.js';

/** A transaction, checked and parsed. */
export interface PaymentEvent {
  /** The fields that deciding needs, as a table would hold them. */
  readonly values: readonly ReturnType<ReadValue>[];
  /** The same by name. */
  readonly read: ReadValue;
}

/** The one place where a live transaction's fields become values. */
export class EventParser {
  /** The columns that deciding needs, of which some may be computed from others. */
  readonly columns: readonly ColumnType[];
  /** Those of the model's columns whose e-mail addresses are read in lower case. */
  readonly foldedColumns: readonly string[];
  private readonly readers: ReadonlyMap<string, FieldReader>;
  private readonly neededReaders: readonly FieldReader[];
  private readonly places: ReadonlyMap<string, number>;
  private readonly keyColumns: readonly string[];

  constructor(private readonly model: Setup) {
    this.columns = columnsNeeded(model);
    this.foldedColumns = model.columns.flatMap(({ name, foldsCase }) => (foldsCase ? name : []));
    this.readers = new Map(model.columns.map((type) => [type.name, fieldReader(model.columns, type)]));
    this.neededReaders = this.columns.map((type) => {
      const reader = this.readers.get(type.name) as FieldReader;
      return model.optional?.includes(type.name) ? ifGiven(type, reader) : reader;
    });
    this.places = new Map(this.columns.map(({ name }, place) => [name, place]));
    this.keyColumns = model.history ? keyColumnsOf(model.history) : [];
  }

  /** Throws if a field is missing or of the wrong type. */
  parse(transaction: unknown): PaymentEvent {
    requireTransaction(transaction);
    const values = this.neededReaders.map((reader) => reader(transaction));
    const read: ReadValue = (name) => {
      const place = this.places.get(name);
      return place === undefined ? undefined : values[place];
    };
    const { time = '' } = this.model.roles;
    if (this.keyColumns.length > 0 && read(time) === undefined) {
      throw new InputError(`The field "${time}" is empty.`, 'History needs the time of every payment.');
    }
    return { values, read };
  }

  /** A number, time or label that a transaction need not have. */
  optional(name: string | undefined, transaction: Transaction): number | undefined {
    return name === undefined ? undefined : (this.readerOf(transaction)(name) as number | undefined);
  }

  /** Reads any field that a past transaction has. */
  readerOf(transaction: Transaction): ReadValue {
    return (name) => (fieldOf(transaction, name) === undefined ? undefined : this.readers.get(name)?.(transaction));
  }

  /** A value as the model tells it from others. A stored one has the letter case in which it was sent. */
  textOf(column: string, value: ReturnType<ReadValue>): string | undefined {
    const text = value?.toString();
    return text && this.foldedColumns.includes(column) ? foldCase(text) : text;
  }

  /** What history keeps of an event, or of a stored copy of one. */
  paymentOf(read: ReadValue, ref: number, time: number): Payment {
    const keys: Record<string, string | undefined> = {};
    for (const column of this.keyColumns) keys[column] = this.textOf(column, read(column));
    const { amount } = this.model.roles;
    return { ref, time, amount: amount === undefined ? Number.NaN : Number(read(amount)), keys };
  }
}

/** Takes a field that is not there, or is computed from one that is not, as empty. */
function ifGiven(type: ColumnType, reader: FieldReader): FieldReader {
  const inputs = givenColumns([type]);
  return (transaction) => {
    for (const { name } of inputs) if (fieldOf(transaction, name) === undefined) return undefined;
    return reader(transaction);
  };
}
