import { isRecord } from './objects.js';

type Fields = Record<string, unknown>;

/** An object with such a field is itself a transaction, whatever lists it holds. */
const OWN_FIELD = /^(?:order|transaction|payment)?_?(?:id|amount)$/i;

/** The rows in a page of an API's answer, such as {"data": [...], "has_more": false}. */
export function rowsOfPage(page: Fields): unknown[] | undefined {
  const list = page.data ?? page.transactions;
  return holdsRecords(list) && !('id' in page || 'amount' in page) ? list : undefined;
}

/** The rows in a file that is one object: a page, a pandas table, or else its longest list of objects. */
export function rowsOfDocument(document: Fields): unknown[] | undefined {
  const rows = rowsOfPage(document) ?? rowsOfSplit(document) ?? rowsOfColumns(document) ?? rowsOfIndex(document);
  if (rows || Object.keys(document).some((key) => OWN_FIELD.test(key))) return rows;
  const lists = Object.values(document).filter(holdsRecords);
  return lists.sort((a, b) => b.length - a.length).find((list) => list.length > 1);
}

function holdsRecords(value: unknown): value is unknown[] {
  return Array.isArray(value) && isRecord(value[0]);
}

/** {"columns": [names], "data": [[cells]]} */
function rowsOfSplit({ columns, data }: Fields): Fields[] | undefined {
  const isSplit =
    Array.isArray(columns) &&
    columns.every((name) => typeof name === 'string') &&
    Array.isArray(data) &&
    data.every((cells) => Array.isArray(cells) && cells.length === columns.length);
  return isSplit ? data.map((cells) => Object.fromEntries(columns.map((name, at) => [name, cells[at]]))) : undefined;
}

/** {"0": {name: cell}, "1": {name: cell}} */
function rowsOfIndex(document: Fields): unknown[] | undefined {
  const rows = Object.values(document);
  return isIndex(Object.keys(document)) && rows.every(isRecord) ? rows : undefined;
}

const isIndex = (keys: readonly string[]): boolean => keys.length > 0 && keys.every((key) => /^\d+$/.test(key));

/** {name: {"0": cell, "1": cell}}, which pandas writes unless it is told otherwise. Rows come in the order of their index. */
function rowsOfColumns(document: Fields): Fields[] | undefined {
  const columns = Object.entries(document);
  const index = isRecord(columns[0]?.[1]) ? Object.keys(columns[0][1]) : [];
  const isColumn = (cells: unknown): boolean => isRecord(cells) && Object.keys(cells).length === index.length;
  if (!isIndex(index) || !columns.every(([, cells]) => isColumn(cells))) return undefined;
  return index.map((key) => Object.fromEntries(columns.map(([name, cells]) => [name, (cells as Fields)[key]])));
}
