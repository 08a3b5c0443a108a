import type { ReactNode } from "react";

export interface Column<Row> {
  heading: string;
  cell(row: Row): ReactNode;
  className?: string;
}

interface TableProps<Row> {
  rows: Row[];
  columns: (Column<Row> | false)[];
  keyOf(row: Row): string | number;
  /** Said in place of a table with no rows. */
  none: string;
}

export function Table<Row>({ rows, columns, keyOf, none }: TableProps<Row>): ReactNode {
  if (!rows.length) return <p className="none">{none}</p>;
  const shown = columns.filter((column) => column !== false);
  return (
    <table>
      <thead>
        <tr>
          {shown.map(({ heading, className }) => (
            <th key={heading} className={className}>
              <span>{heading}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {shown.map(({ heading, className, cell }) => (
              <td key={heading} className={className}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
