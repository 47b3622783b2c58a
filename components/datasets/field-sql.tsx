'use client';

import { useEffect, useRef, useState, type ReactNode } from 'react';
import { cn } from '@/components/ui/cn';
import { Input } from '@/components/ui/input';
import { SqlEditor, type SqlEditorProps } from '@/components/ui/sql-editor';

/** A wide table has a thousand of these, so each is a plain input until it comes near the screen. */
export function FieldSql({ className, ...props }: SqlEditorProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [isNear, setIsNear] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => {
        if (entries.some((entry) => entry.isIntersecting && entry.target !== document.activeElement)) setIsNear(true);
      },
      { rootMargin: '600px' },
    );
    if (input.current) observer.observe(input.current);
    return () => observer.disconnect();
  }, []);

  // There are no headings on a narrow screen, so the label stands in the empty field.
  const placeholder = props.placeholder ?? props.label;
  const classes = cn(!props.placeholder && 'lg:[&_.cm-placeholder]:invisible', className);
  if (isNear) return <SqlEditor {...props} placeholder={placeholder} className={classes} />;
  return (
    <Input
      ref={input}
      aria-label={props.label}
      aria-invalid={props.invalid}
      className={cn('font-mono text-xs', className)}
      value={props.value}
      onChange={({ target }) => props.onChange(target.value)}
    />
  );
}
