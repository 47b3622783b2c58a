'use client';

import { createContext, use, useId, type ReactNode } from 'react';
import { cn } from './cn';

interface FieldWiring {
  id?: string;
  'aria-describedby'?: string;
  'aria-invalid'?: true;
}

const FieldContext = createContext<FieldWiring>({});

/** The attributes that tie a control to the label, hint and error of the Field around it. */
export function useFieldWiring(): FieldWiring {
  return use(FieldContext);
}

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string | null;
  className?: string;
  children: ReactNode;
}

export function Field({ label, hint, error, className, children }: FieldProps): ReactNode {
  const id = useId();
  const note = error ?? hint;
  const noteId = `${id}-note`;
  const wiring = {
    id,
    'aria-describedby': note ? noteId : undefined,
    'aria-invalid': error ? true : undefined,
  } as const;
  return (
    <div className={cn('flex min-w-0 flex-col gap-1.5', className)}>
      <label htmlFor={id} className="text-xs font-medium">
        {label}
      </label>
      <FieldContext value={wiring}>{children}</FieldContext>
      {note && (
        <div
          id={noteId}
          role={error ? 'alert' : undefined}
          className={cn('text-xs', error ? 'text-bad' : 'text-muted')}
        >
          {note}
        </div>
      )}
    </div>
  );
}
