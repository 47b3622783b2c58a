'use client';

import type { ReactNode } from 'react';
import { Notice } from './states';

interface FormProps {
  id?: string;
  /** `text` gives what the field of that name holds. */
  onSubmit: (text: (name: string) => string, form: HTMLFormElement) => void;
  error: Error | null;
  /** Drawn under the error. */
  submit?: ReactNode;
  children: ReactNode;
}

/** The end of a long form may be out of sight when it is submitted. */
function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

export function Form({ id, onSubmit, error, submit, children }: FormProps): ReactNode {
  return (
    <form
      id={id}
      // Should the browser ever send it itself, a GET could put a password in the address.
      method="post"
      className="flex flex-col gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        onSubmit((name) => data.get(name) as string, event.currentTarget);
      }}
    >
      {children}
      {error && (
        <div ref={reveal}>
          <Notice tone="bad">{error.message}</Notice>
        </div>
      )}
      {submit}
    </form>
  );
}
