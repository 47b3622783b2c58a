'use client';

import { Eye, EyeOff } from 'lucide-react';
import { useState, type ComponentProps, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH } from '@/lib/accounts/schema';

export function NameField(props: ComponentProps<'input'>): ReactNode {
  return (
    <Field label="Name">
      <Input name="name" required maxLength={80} autoComplete="name" {...props} />
    </Field>
  );
}

/** Also tells a password manager whose password the form sets. */
export function FixedEmailField({ email }: { email: string }): ReactNode {
  return (
    <Field label="Email">
      <Input readOnly value={email} autoComplete="username" className="bg-subtle" />
    </Field>
  );
}

export function NewPasswordField({ label }: { label: string }): ReactNode {
  const [isShown, setIsShown] = useState(false);
  return (
    <Field label={label} hint={`At least ${MIN_PASSWORD_LENGTH} characters. A few unrelated words do well.`}>
      <div className="flex gap-1.5">
        <Input
          name="password"
          type={isShown ? 'text' : 'password'}
          required
          minLength={MIN_PASSWORD_LENGTH}
          maxLength={MAX_PASSWORD_LENGTH}
          autoComplete="new-password"
          spellCheck={false}
        />
        <Button
          icon={isShown ? EyeOff : Eye}
          aria-label={isShown ? 'Hide it' : 'Show it'}
          onClick={() => setIsShown(!isShown)}
        />
      </div>
    </Field>
  );
}
