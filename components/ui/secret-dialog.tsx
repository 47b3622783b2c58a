'use client';

import type { ReactNode } from 'react';
import { Button } from './button';
import { CopyButton } from './copy-button';
import { Dialog } from './dialog';
import { Field } from './field';
import { Input } from './input';

interface SecretDialogProps {
  title: string;
  label: string;
  secret: string;
  onClose: () => void;
  /** What to do with it. */
  children: ReactNode;
}

/** Shows a link or a token, which the server cannot give again. */
export function SecretDialog({ title, label, secret, onClose, children }: SecretDialogProps): ReactNode {
  const done = (
    <Button variant="primary" onClick={onClose}>
      Done
    </Button>
  );
  return (
    <Dialog open onOpenChange={onClose} title={title} description={children} footer={done}>
      <Field label={label} hint="Copy it now. It is not shown again.">
        <div className="flex items-center gap-1.5">
          <Input readOnly value={secret} className="font-mono text-xs" onFocus={(event) => event.target.select()} />
          <CopyButton text={secret} label="Copy it" />
        </div>
      </Field>
    </Dialog>
  );
}
