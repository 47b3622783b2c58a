'use client';

import { useId, type ComponentProps, type ReactNode } from 'react';
import { Button } from './button';
import { Dialog } from './dialog';
import { Form } from './form';

interface FormDialogProps extends Pick<ComponentProps<typeof Form>, 'onSubmit' | 'children'> {
  title: string;
  description?: string;
  verb: string;
  mutation: { isPending: boolean; error: Error | null };
  onClose: () => void;
}

export function FormDialog({ title, description, verb, mutation, onClose, ...form }: FormDialogProps): ReactNode {
  const id = useId();
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" form={id} variant="primary" busy={mutation.isPending}>
        {verb}
      </Button>
    </>
  );
  return (
    <Dialog open onOpenChange={onClose} title={title} description={description} footer={footer}>
      <Form id={id} error={mutation.error} {...form} />
    </Dialog>
  );
}
